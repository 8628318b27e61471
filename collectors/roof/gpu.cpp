#include "roof/gpu.hpp"

#include "base/text.hpp"

namespace ridge::roof {

void FindDevice(const Runtime& runtime, int device) {
  int count = 0;
  int status = runtime.init(0);
  if (status == 0) status = runtime.count_devices(&count);
  if (status != 0) throw NoGpuError("{}", runtime.explain(status));
  if (count == 0) throw NoGpuError("the driver sees none");
  if (device >= count) {
    throw Error("there is no GPU {}: the driver sees {}, numbered from 0", device,
                Count(count, "GPU"));
  }
}

}  // namespace ridge::roof
