#include "vulkan/objects/pipelines.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

#include "record/hash.hpp"

namespace ridge::collector::vulkan {
namespace {

constexpr VkPipelineCreateFlags kKeepStatistics = VK_PIPELINE_CREATE_CAPTURE_STATISTICS_BIT_KHR;

// With VkPipelineCreateFlags2CreateInfo, of Vulkan 1.4, the driver ignores the plain flags.
bool UsesPlainFlags(const VkComputePipelineCreateInfo& info) {
  return !FindInChain(info.pNext, static_cast<VkStructureType>(1000470005));
}

std::shared_ptr<const ShaderModule> Parse(const VkShaderModuleCreateInfo& info) {
  return std::make_shared<ShaderModule>(std::span(info.pCode, info.codeSize / sizeof(uint32_t)));
}

// Returns `hash` with the constants mixed in.
uint64_t ReadConstants(const VkSpecializationInfo& info, uint64_t hash,
                       std::map<uint32_t, uint32_t>& words) {
  for (const VkSpecializationMapEntry& entry : std::span(info.pMapEntries, info.mapEntryCount)) {
    const char* value = static_cast<const char*>(info.pData) + entry.offset;
    hash = record::Hash({value, entry.size}, hash + entry.constantID);
    if (entry.size == sizeof(uint32_t)) std::memcpy(&words[entry.constantID], value, entry.size);
  }
  return hash;
}

double ValueOf(const VkPipelineExecutableStatisticKHR& statistic) {
  switch (statistic.format) {
    case VK_PIPELINE_EXECUTABLE_STATISTIC_FORMAT_BOOL32_KHR:
      return statistic.value.b32;
    case VK_PIPELINE_EXECUTABLE_STATISTIC_FORMAT_INT64_KHR:
      return static_cast<double>(statistic.value.i64);
    case VK_PIPELINE_EXECUTABLE_STATISTIC_FORMAT_UINT64_KHR:
      return static_cast<double>(statistic.value.u64);
    default:
      return statistic.value.f64;
  }
}

}  // namespace

void Pipelines::AddModule(VkShaderModule module, const VkShaderModuleCreateInfo& info) {
  modules_.Set(module, {.code = Parse(info)});
}

// A pipeline that must come from a cache would not be found there with another flag.
void Pipelines::AskForStatistics(VkComputePipelineCreateInfo& info) const {
  const bool must_be_cached = info.flags & VK_PIPELINE_CREATE_FAIL_ON_PIPELINE_COMPILE_REQUIRED_BIT;
  if (context_.can.statistics && !must_be_cached && UsesPlainFlags(info)) {
    info.flags |= kKeepStatistics;
  }
}

void Pipelines::Add(VkPipeline pipeline, const VkComputePipelineCreateInfo& info) {
  const VkPipelineShaderStageCreateInfo& stage = info.stage;
  const Module module = ModuleOf(stage);
  Shader shader{.hash = record::Hash(stage.pName, module.code ? module.code->Hash() : 0)};
  std::map<uint32_t, uint32_t> constants;
  if (stage.pSpecializationInfo) {
    shader.hash = ReadConstants(*stage.pSpecializationInfo, shader.hash, constants);
  }
  if (module.code) shader.workgroup = module.code->WorkgroupSize(stage.pName, constants);
  // Most entry points are called "main". Reports leave out the brackets where they tell nothing.
  shader.name = Format("{}<{:08x}>", module.name.empty() ? stage.pName : module.name,
                       static_cast<uint32_t>(shader.hash));
  if (context_.can.statistics && (info.flags & kKeepStatistics) && UsesPlainFlags(info)) {
    shader.statistics = StatisticsOf(pipeline);
  }
  shaders_.Set(pipeline, std::make_shared<const Shader>(std::move(shader)));
}

void Pipelines::SetName(const VkDebugUtilsObjectNameInfoEXT& info) {
  if (!info.pObjectName || !*info.pObjectName) return;
  if (info.objectType == VK_OBJECT_TYPE_SHADER_MODULE) {
    const auto module = std::bit_cast<VkShaderModule>(info.objectHandle);
    modules_.Set(module, {modules_.Get(module).code, info.pObjectName});
  }
  if (info.objectType != VK_OBJECT_TYPE_PIPELINE) return;
  const auto pipeline = std::bit_cast<VkPipeline>(info.objectHandle);
  if (const std::shared_ptr<const Shader> shader = Find(pipeline)) {
    auto renamed = std::make_shared<Shader>(*shader);
    renamed->name = info.pObjectName;
    shaders_.Set(pipeline, std::move(renamed));
  }
}

// A stage may bring its code along, in place of a module.
Pipelines::Module Pipelines::ModuleOf(const VkPipelineShaderStageCreateInfo& stage) const {
  Module module = modules_.Get(stage.module);
  if (const auto* code = FindInChain<VkShaderModuleCreateInfo>(
          stage.pNext, VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO)) {
    module.code = Parse(*code);
  }
  const auto* name = FindInChain<VkDebugUtilsObjectNameInfoEXT>(
      stage.pNext, VK_STRUCTURE_TYPE_DEBUG_UTILS_OBJECT_NAME_INFO_EXT);
  if (name && name->pObjectName) module.name = name->pObjectName;
  return module;
}

// Of the first executable, where a driver makes several.
Figures Pipelines::StatisticsOf(VkPipeline pipeline) const {
  const DeviceApi& api = context_.api;
  const VkPipelineInfoKHR whole{VK_STRUCTURE_TYPE_PIPELINE_INFO_KHR, nullptr, pipeline};
  uint32_t executables = 0;
  api.GetPipelineExecutablePropertiesKHR(api.handle, &whole, &executables, nullptr);
  if (executables == 0) return {};
  const VkPipelineExecutableInfoKHR first{VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_INFO_KHR, nullptr,
                                          pipeline, 0};
  const auto statistics = Enumerate<VkPipelineExecutableStatisticKHR>(
      [&](uint32_t* count, auto* items) {
        api.GetPipelineExecutableStatisticsKHR(api.handle, &first, count, items);
      },
      {VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_STATISTIC_KHR});
  Figures figures;
  for (const VkPipelineExecutableStatisticKHR& statistic : statistics) {
    std::string name = CounterName("pipeline", statistic.name);
    if (std::ranges::count(figures.names, name) > 0) continue;
    // NVIDIA's driver adds 2^36 to this one.
    const double value = ValueOf(statistic);
    figures.values.push_back(name == "pipeline__local_memory_size" ? std::fmod(value, 0x1p32)
                                                                   : value);
    figures.names.push_back(std::move(name));
  }
  return figures;
}

}  // namespace ridge::collector::vulkan
