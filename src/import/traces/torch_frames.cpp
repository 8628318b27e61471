#include "import/traces/torch_frames.hpp"

#include <algorithm>
#include <array>
#include <string>

#include "base/text.hpp"
#include "record/torch_engine.hpp"
#include "store/build/nested_sites.hpp"

namespace ridge {
namespace {

using record::kEnginePrefix;
using timeline::FrameKind;

// torch.profiler cuts the folders of sys.path off a file's path, so only its start tells.
bool IsOfCommonPackage(std::string_view path) {
  constexpr auto kPackages = std::to_array<std::string_view>({"torch",
                                                              "torchvision",
                                                              "torchaudio",
                                                              "torchrec",
                                                              "transformers",
                                                              "diffusers",
                                                              "accelerate",
                                                              "peft",
                                                              "timm",
                                                              "triton",
                                                              "numpy",
                                                              "einops",
                                                              "deepspeed",
                                                              "lightning",
                                                              "pytorch_lightning",
                                                              "apex",
                                                              "flash_attn",
                                                              "xformers",
                                                              "transformer_engine",
                                                              "vllm",
                                                              "sglang",
                                                              "tqdm",
                                                              "ray",
                                                              "hydra",
                                                              "IPython",
                                                              "ipykernel",
                                                              "tornado",
                                                              "traitlets",
                                                              "asyncio",
                                                              "concurrent",
                                                              "multiprocessing",
                                                              "importlib",
                                                              "logging",
                                                              "collections",
                                                              "threading.py",
                                                              "runpy.py",
                                                              "contextlib.py",
                                                              "functools.py",
                                                              "copy.py",
                                                              "queue.py",
                                                              "typing.py",
                                                              "ipykernel_launcher.py"});
  return std::ranges::count(kPackages, path.substr(0, path.find('/'))) > 0;
}

// "train.py(12): step", where 12 is the function's first line, or "nn.Module: Linear_3".
uint32_t PythonFrame(std::string_view name, TraceBuilder& builder) {
  constexpr std::string_view kModule = "nn.Module: ";
  if (name.starts_with(kModule)) {
    name.remove_prefix(kModule.size());
    return builder.Frame({.name = builder.Name(name),
                          .detail = builder.Name(name.substr(0, name.rfind('_'))),
                          .kind = FrameKind::kModule},
                         "");
  }
  const size_t close = name.rfind("): ");
  const size_t open = name.rfind('(', close);
  if (close == name.npos || open == name.npos) return 0;
  const std::string_view path = name.substr(0, open);
  const int64_t line = ParseInteger(name.substr(open + 1, close - open - 1)).value_or(0);
  const bool is_installed = IsOfCommonPackage(path);
  return builder.Frame({.name = builder.Name(name.substr(close + 3)),
                        .file = is_installed ? builder.Name(path) : 0,
                        .line = static_cast<uint32_t>(line),
                        .kind = FrameKind::kPython,
                        .is_own = !is_installed && timeline::IsOwnSource(path)},
                       is_installed ? "" : path);
}

// "[4, 8], [8]" for "[[4,8],[8],[]]", which does not tell a scalar from what is no tensor.
std::string ShapesOf(std::string_view sizes) {
  std::string text;
  for (size_t close = 0; (close = sizes.find(']')) != sizes.npos; sizes.remove_prefix(close + 1)) {
    const size_t open = sizes.rfind('[', close);
    if (open == sizes.npos || open + 1 == close) continue;
    std::vector<std::string> numbers;
    for (const std::string_view number : Split(sizes.substr(open + 1, close - open - 1), ','))
      numbers.push_back(std::to_string(ParseInteger(Trim(number)).value_or(0)));
    text += (text.empty() ? "[" : ", [") + Join(numbers, ", ") + "]";
  }
  return text;
}

}  // namespace

void MarkTorchFrame(const FiledEvent& filed, timeline::Event& range, TraceBuilder& builder) {
  if (filed.category == "python_function") {
    range.flags |= timeline::kFrame;
    range.site = PythonFrame(filed.name, builder);
  }
  if (!IsOperatorCategory(filed.category) || filed.name.starts_with(record::kProfilerStep)) return;
  const bool is_engines = filed.name.starts_with(kEnginePrefix);
  range.flags |= timeline::kOperatorCall;
  range.site =
      builder.Frame({.name = builder.Name(filed.name.substr(is_engines ? kEnginePrefix.size() : 0)),
                     .detail = builder.Detail(ShapesOf(filed.Argument("Input Dims"))),
                     .kind = FrameKind::kOperator},
                    "");
}

double SequenceValueOf(const FiledEvent& filed) {
  const bool is_backward =
      filed.name.starts_with(kEnginePrefix) || ParseInteger(filed.Argument("Fwd thread id")) > 0;
  const int64_t sequence = ParseInteger(filed.Argument("Sequence number")).value_or(-1);
  if (sequence < 0) return is_backward ? -NestedSites::kNoSequence : 0;
  return (is_backward ? -1 : 1) * (static_cast<double>(sequence) + 1);
}

}  // namespace ridge
