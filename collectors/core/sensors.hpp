#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string_view>

#include "core/tracer.hpp"

namespace ridge::collector {

// A GPU's sensors, each of which answers nothing if the driver does not offer it.
struct GpuSensors {
  using Read = std::function<std::optional<double>()>;
  Read clock_mhz;
  Read memory_clock_mhz;
  Read power_w;
  Read temperature_c;

  void Sample(Tracer& tracer, int32_t gpu) const {
    const auto sample = [&](const Read& read, std::string_view name, std::string_view unit) {
      const std::optional<double> value = read ? read() : std::nullopt;
      if (!value) return;
      tracer.Add({.begin_ns = Tracer::Now(),
                  .value = *value,
                  .track = tracer.GpuCounter(gpu, name, unit),
                  .kind = record::EventKind::kCounter});
    };
    sample(clock_mhz, "clock", "MHz");
    sample(memory_clock_mhz, "memory clock", "MHz");
    sample(power_w, "power", "W");
    sample(temperature_c, "temperature", "°C");
  }
};

}  // namespace ridge::collector
