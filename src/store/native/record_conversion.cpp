#include "store/native/record_conversion.hpp"

#include "base/error.hpp"

namespace ridge::native {

record::Device ToRecord(const Device& device) {
  return {device.id,         std::string(device.Vendor()), device.arch, device.model,
          device.properties, PciIdOf(device.maker)};
}

Device FromRecord(const record::Device& stored) {
  Device device = Device::OfVendor(stored.vendor);
  if (device.Vendor() != stored.vendor) {
    throw Error("the workload is from a GPU by '{}'; install a newer Ridge", stored.vendor);
  }
  device.id = stored.id;
  device.arch = stored.arch;
  device.model = stored.model;
  device.properties = stored.properties;
  if (device.maker == Maker::kUnknown) device.maker = MakerOfPciId(stored.maker);
  // Format version 1 has only the name of a Vulkan device.
  const std::string* product = device.Find("product_name");
  if (device.maker == Maker::kUnknown && product) device.maker = MakerOfProduct(*product);
  return device;
}

LaunchShape FromRecord(const record::Shape& stored) {
  const double threads = 1.0 * stored.block_x * stored.block_y * stored.block_z;
  const double grid = stored.work_items > 0
                          ? static_cast<double>(stored.work_items)
                          : threads * stored.grid_x * stored.grid_y * stored.grid_z;
  // Vulkan may not tell the sizes, and never the resources.
  LaunchShape shape{.grid_size = grid > 0 ? grid : kUnknown,
                    .workgroup_size = threads > 0 ? threads : kUnknown};
  if (stored.registers > 0 || stored.scalar_registers > 0 || stored.shared_bytes > 0) {
    shape.lds_bytes = stored.shared_bytes;
    shape.scratch_bytes = stored.local_bytes;
    if (stored.registers > 0 || stored.scalar_registers > 0) shape.vgprs = stored.registers;
  }
  if (stored.scalar_registers > 0) {
    shape.sgprs = stored.scalar_registers;
    shape.agprs = stored.accumulation_registers;
  }
  return shape;
}

}  // namespace ridge::native
