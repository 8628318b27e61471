#pragma once

#include <memory>
#include <string>

#include "vulkan/api/handle_map.hpp"
#include "vulkan/context.hpp"

namespace ridge::collector::vulkan {

// Names and describes a device's compute pipelines. Any thread may call it.
class Pipelines {
 public:
  explicit Pipelines(const Context& context) : context_(context) {}

  void AddModule(VkShaderModule module, const VkShaderModuleCreateInfo& info);
  void RemoveModule(VkShaderModule module) { modules_.Remove(module); }

  // Has the driver keep the pipeline's statistics, if they are wanted and that changes nothing.
  void AskForStatistics(VkComputePipelineCreateInfo& info) const;
  void Add(VkPipeline pipeline, const VkComputePipelineCreateInfo& info);
  void Remove(VkPipeline pipeline) { shaders_.Remove(pipeline); }

  void SetName(const VkDebugUtilsObjectNameInfoEXT& info);

  [[nodiscard]] std::shared_ptr<const Shader> Find(VkPipeline pipeline) const {
    return shaders_.Get(pipeline);
  }

 private:
  struct Module {
    std::shared_ptr<const ShaderModule> code;
    std::string name;
  };

  [[nodiscard]] Module ModuleOf(const VkPipelineShaderStageCreateInfo& stage) const;
  [[nodiscard]] Figures StatisticsOf(VkPipeline pipeline) const;

  const Context& context_;
  HandleMap<VkShaderModule, Module> modules_;
  HandleMap<VkPipeline, std::shared_ptr<const Shader>> shaders_;
};

}  // namespace ridge::collector::vulkan
