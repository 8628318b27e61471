#include "core/session.hpp"
#include "vulkan/sink.hpp"

namespace ridge::collector::vulkan {
namespace {

// Makes a launch of each dispatch that the user's filters take.
class ProfileSink : public Sink {
 public:
  explicit ProfileSink(Tracer& tracer) : session_(tracer) {}

  [[nodiscard]] Wishes Wanted() const override {
    const bool counts = !session_.settings.plan.passes.empty();
    return {.dispatches = true, .statistics = counts, .counters = counts};
  }

  bool Follows(const Shader& shader) override { return KernelOf(shader).selected; }

  bool Take(Work& work) override {
    Selector& selector = session_.selector;
    if (!selector.IsOpen(work.queue.gpu)) return false;
    const std::optional<uint32_t> ranges = selector.TakeRanges(NamesOf(*work.labels));
    if (!ranges) return false;
    std::optional<Candidate> candidate = selector.Take(KernelOf(*work.command->shader));
    if (!candidate) return false;
    work.launch = std::move(candidate->launch);
    work.launch.ranges = *ranges;
    return true;
  }

  void AddDevice(const record::Device& device) override { session_.recorder.AddDevice(device); }

  void AddWork(Work& work) override {
    record::Launch& launch = work.launch;
    const Interval time = work.time.value_or(Interval{work.submitted_ns, work.submitted_ns});
    launch.gpu = work.queue.gpu;
    launch.shape = session_.recorder.InternShape(work.Shape());
    launch.start_ns = time.begin_ns;
    launch.duration_ns = time.end_ns - time.begin_ns;
    launch.disturbed = !work.counters.values.empty();
    launch.uncountable = true;  // By the passes of the launcher's plan.
    if (work.invocations) {
      AddReading({{"vulkan__invocations"}, {static_cast<double>(*work.invocations)}}, launch);
    }
    AddReading(work.command->shader->statistics, launch);
    AddReading(work.counters, launch);
    session_.recorder.AddLaunch(std::move(launch));
  }

  void AddNote(const char* code, const std::string& message) override {
    session_.recorder.AddNote(code, message);
  }

  void Flush() override { session_.recorder.Flush(); }
  void Finish() override { session_.recorder.Finish(); }

 private:
  Kernel& KernelOf(const Shader& shader) {
    return session_.selector.KernelOf(shader.name, {.hash = shader.hash});
  }

  void AddReading(const Figures& figures, record::Launch& launch) {
    if (figures.values.empty()) return;
    const auto planned = static_cast<uint32_t>(session_.settings.plan.passes.size());
    launch.readings.push_back(
        {planned + session_.recorder.InternPass(figures.names), figures.values});
  }

  Session session_;
};

}  // namespace

std::unique_ptr<Sink> MakeProfileSink(Tracer& tracer) {
  return std::make_unique<ProfileSink>(tracer);
}

}  // namespace ridge::collector::vulkan
