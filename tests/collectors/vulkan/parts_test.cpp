#include <vector>

#include <gtest/gtest.h>

#include "record/device_model.hpp"
#include "vulkan/objects/spirv.hpp"
#include "vulkan/queues/gpu_clock.hpp"

namespace ridge::collector::vulkan {
namespace {

TEST(GpuClock, CountsAcrossAWrapAround) {
  constexpr uint64_t kTurn = uint64_t{1} << 36;
  GpuClock clock(2.5, 36);
  clock.Calibrate(10, 1'000'000);
  EXPECT_EQ(clock.NanosecondsBetween(kTurn - 30, 10), 100);
  EXPECT_EQ(clock.HostNanoseconds(kTurn - 30), 999'900);
  EXPECT_EQ(clock.HostNanoseconds(5 * kTurn + 14), 1'000'010);  // Invalid bits mean nothing.
}

TEST(GpuClock, KeepsEveryNanosecondOfALargeCount) {
  GpuClock clock(1, 64);
  clock.Calibrate(1'800'000'000'000'000'001, 50);
  EXPECT_EQ(clock.HostNanoseconds(1'800'000'000'000'000'004), 53);
}

TEST(GpuClock, MovesNoMoreThanItMust) {
  GpuClock clock(1, 64);
  clock.Confine(100, 150, 1000, 2000);
  EXPECT_EQ(clock.HostNanoseconds(100), 1000);
  clock.Confine(600, 650, 1400, 2000);
  EXPECT_EQ(clock.HostNanoseconds(600), 1500);
  clock.Confine(700, 750, 1620, 2000);
  EXPECT_EQ(clock.HostNanoseconds(700), 1620);
  clock.Confine(1700, 1750, 2000, 2650);
  EXPECT_EQ(clock.HostNanoseconds(1750), 2650);
}

using Words = std::vector<uint32_t>;

// Each instruction is its opcode and operands.
Words Assemble(const std::vector<Words>& instructions) {
  Words code{0x07230203, 0x00010600, 0, 100, 0};
  for (const Words& instruction : instructions) {
    code.push_back(instruction.size() << 16 | instruction[0]);
    code.insert(code.end(), instruction.begin() + 1, instruction.end());
  }
  return code;
}

const Words kTwoEntryPoints = Assemble({{15, 5, 1, 'a'},           // OpEntryPoint GLCompute %1 "a"
                                        {15, 5, 2, 'b'},           // OpEntryPoint GLCompute %2 "b"
                                        {16, 1, 17, 8, 4, 2},      // LocalSize
                                        {331, 2, 38, 10, 11, 11},  // LocalSizeId
                                        {71, 10, 1, 7},            // OpDecorate %10 SpecId 7
                                        {50, 3, 10, 32},           // %10 = OpSpecConstant 32
                                        {43, 3, 11, 1}});          // %11 = OpConstant 1

TEST(ShaderModule, SizesEachEntryPoint) {
  const ShaderModule module(kTwoEntryPoints);
  EXPECT_EQ(module.WorkgroupSize("a", {{7, 96}}), (Dimensions{8, 4, 2}));
  EXPECT_EQ(module.WorkgroupSize("b", {}), (Dimensions{32, 1, 1}));
  EXPECT_EQ(module.WorkgroupSize("b", {{7, 96}}), (Dimensions{96, 1, 1}));
  EXPECT_EQ(module.WorkgroupSize("c", {}), Dimensions{});
}

TEST(ShaderModule, KnowsNoSizeFromCodeThatIsCutOff) {
  for (size_t size = 0; size < kTwoEntryPoints.size(); ++size) {
    EXPECT_EQ(ShaderModule(std::span(kTwoEntryPoints).first(size)).WorkgroupSize("b", {}),
              Dimensions{});
  }
}

TEST(DeviceModel, IsShortAndSafe) {
  EXPECT_EQ(record::ModelOfProduct("NVIDIA H100 80GB HBM3"), "H100");
  EXPECT_EQ(record::ModelOfProduct("Intel(R) Arc(tm) A770 Graphics (DG2)"), "IntelArcA770");
  EXPECT_EQ(record::ModelOfProduct("../.."), "GPU");
}

}  // namespace
}  // namespace ridge::collector::vulkan
