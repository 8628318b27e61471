// `ridge isa` as users run it, and its part in `ridge analyze`.

#include <gmock/gmock.h>

#include "analysis/code/workload_code.hpp"
#include "import/import.hpp"
#include "isa/toolchain.hpp"
#include "record/code_store.hpp"
#include "record/hash.hpp"
#include "store/native/native.hpp"
#include "support/workload_builder.hpp"

namespace ridge::test {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

std::string Replaced(std::string text, std::string_view from, std::string_view to) {
  for (size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size())
    text.replace(at, from.size(), to);
  return text;
}

class IsaCommand : public testing::Test {
 protected:
  TempFolder folder_;
  const std::string file_ = SourcePath("tests/fixtures/isa/synthetic.s");
  const std::string text_ = ReadSmallFile(file_);
};

TEST_F(IsaCommand, JsonHasTheFixedInterface) {
  const Json report = IsaJson({file_});
  EXPECT_EQ(report["schema"], 1);
  ASSERT_EQ(report["kernels"].size(), 1);
  const Json expected = Json::parse(R"json({
      "name": "gemm(float*)", "arch": "gfx942", "instructions": 21,
      "resources": {"vgpr": 126, "agpr": 4, "sgpr": 9, "lds_bytes": 8192, "scratch_bytes": 48},
      "counts": {"spill_stores": 3, "spill_loads": 1, "vmem_full_waits": 2, "lds_full_waits": 2,
                 "matrix": 2, "nops_between_matrix": 1},
      "findings": [{"rule": "spill", "file": "gemm.hip", "line": 12, "count": 1, "loop_depth": 1}]
  })json")
                            .flatten();
  const Json kernel = report["kernels"][0].flatten();
  for (const auto& member : expected.items())
    EXPECT_EQ(kernel.at(member.key()), member.value()) << member.key();
}

TEST_F(IsaCommand, ReadsFilesAsWindowsSavesThem) {
  for (const std::string& file : {file_, Replaced(file_, "synthetic.s", "synthetic.sass")}) {
    const std::string saved =
        "\xEF\xBB\xBF" + Replaced(Replaced(ReadSmallFile(file), "\n", "\r\n"), "\t", "    ");
    EXPECT_EQ(IsaJson({folder_.Write("saved", saved)}), IsaJson({file}));
  }
}

TEST_F(IsaCommand, ReadsTextCopiedFromAWebPage) {
  for (const std::string& file : {file_, Replaced(file_, "synthetic.s", "synthetic.sass")}) {
    const std::string pasted = Replaced(Replaced(ReadSmallFile(file), "\t", " "), " ", "\xC2\xA0");
    EXPECT_EQ(IsaJson({folder_.Write("pasted", pasted)}), IsaJson({file}));
  }
}

TEST_F(IsaCommand, RefusesAnArchThatAWorkloadDidNotRunOn) {
  const std::string path = SourcePath("tests/fixtures/isa/slow-line");
  EXPECT_THAT(RunRidge({"isa", path, "--arch", "gfx942"}).err, HasSubstr("ran on sm_90"));
  EXPECT_EQ(RunRidge({"isa", path, "--arch", "sm_90a"}).status, 0);
}

TEST_F(IsaCommand, SummaryFitsAScreen) {
  std::string many;
  for (int i = 0; i < 30; ++i) many += Replaced(text_, "gemm", Format("ge{:02}", i));
  folder_.Write("many.s", many);
  const std::string summary = RunRidge({"isa", "many.s"}, folder_.Path()).out;
  EXPECT_THAT(summary, StartsWith("many.s: 30 kernels and 30 functions for gfx942"));
  EXPECT_THAT(Replaced(summary, "\n", " "),
              HasSubstr("3 of 8 waves per SIMD, limited by VGPRs; saving 4 VGPRs would allow 4."));
  EXPECT_THAT(summary, HasSubstr("\n/src/ge00.hip:12: spill in ge00, loop depth 1\n"));
  EXPECT_LE(std::ranges::count(summary, '\n'), 45);
  for (const std::string_view line : Split(summary, '\n')) EXPECT_LE(line.size(), 100) << line;
}

TEST_F(IsaCommand, FindingsAreLinesForEditors) {
  EXPECT_THAT(RunRidge({"isa", file_, "--findings"}).out,
              StartsWith("/src/gemm.hip:12: spill: Registers spill to scratch memory: 1 reload. "
                         "[gemm, loop depth 1]\n/src/tile.hpp:5: vmem_wait: "));
  // Without debug lines they lead into the assembly.
  folder_.Write("bare.s", Replaced(text_, ".loc", ";"));
  EXPECT_THAT(RunRidge({"isa", "bare.s", "--findings"}, folder_.Path()).out,
              StartsWith("bare.s:37: spill: "));
}

TEST_F(IsaCommand, ListingInterleavesSourceAndMarksFindings) {
  folder_.Write("moved/tile.hpp", "\n\n\n\n  x = p[0] + p[1]; \x1b[31m\r\n");
  const auto [status, listing, notes] =
      RunRidge({"isa", file_, "--listing", "-k", "gemm", "--source-dir", folder_.Path() / "moved"});
  EXPECT_THAT(notes, HasSubstr("newer than the code: /src/tile.hpp"));
  EXPECT_THAT(listing, ContainsRegex("/src/tile.hpp:5: x = p.0. . p.1.;[^\x1b\n]*.inlined at "
                                     "gemm.hip:13.\n +6 +2 +\\| global_load"));
  EXPECT_THAT(listing, ContainsRegex("\\|\\| s_nop 7 +<- matrix_nops: "));
  EXPECT_THAT(listing, HasSubstr("(waits for #6, #7 after 1 instruction"));
  EXPECT_THAT(listing, Not(HasSubstr("helper")));
}

TEST_F(IsaCommand, AllHasEveryTable) {
  const std::string text = RunRidge({"isa", file_, "--all"}).out;
  EXPECT_THAT(text, ContainsRegex("gemm.hip:15 +2 +5 +2 "));  // The inner loop.
  EXPECT_THAT(text, ContainsRegex("gemm.hip:14 +1 +memory +1 +4 +2 +tile.hpp:5"));  // The wait.
  EXPECT_THAT(text, ContainsRegex("no line +2 +9.5%"));
}

TEST_F(IsaCommand, FailOnIsAGateForBuilds) {
  EXPECT_EQ(RunRidge({"isa", file_, "--fail-on", "spill"}).status, 3);
  EXPECT_EQ(RunRidge({"isa", file_, "--fail-on", "fp64,division"}).status, 0);
  EXPECT_EQ(RunRidge({"isa", file_, "--fail-on", "spill", "-k", "helper"}).status, 0);
  EXPECT_EQ(RunRidge({"isa", file_, "--fail-on", "spils"}).status, 2);
  const std::string cut = folder_.Write("cut.s", text_.substr(0, text_.find("scratch_")));
  EXPECT_EQ(RunRidge({"isa", cut, "--fail-on", "spill"}).status, 1);
  EXPECT_THAT(RunRidge({"isa", cut}).err, HasSubstr("is cut off"));
}

TEST_F(IsaCommand, ComparesOldAndNew) {
  std::string changed = Replaced(Replaced(text_, "132", "128"), "NumVgprs: 126", "NumVgprs: 124");
  changed = Replaced(Replaced(changed, "\ts_nop 7\n", ""), "_Z4gemmPf", "_Z4gemmPd");
  const std::string path = folder_.Write("new.s", changed);
  const std::string text = RunRidge({"isa", file_, path}).out;
  EXPECT_THAT(text, HasSubstr("1 changed, 1 the same"));
  EXPECT_THAT(text, ContainsRegex("vgpr +126 +124 +-2\n +waves +3 +4 +\\+1\n"));
  EXPECT_THAT(text, ContainsRegex("Loop at gemm.hip:15 +instructions +5 +4 +-1\n +nop +1 +0"));
  const Json pair = IsaJson({file_, path})["comparisons"].at(0);
  EXPECT_EQ(pair["paired_by"], "short_name");
  EXPECT_EQ(pair["findings"],
            Json::parse(R"([{"name": "matrix_nops", "baseline": 1, "current": 0}])"));
}

TEST_F(IsaCommand, SaysWhatOtherInputsAre) {
  const auto error_of = [](const Words& options) {
    const Outcome outcome = RunRidge(Words{"isa"} + options);
    EXPECT_EQ(outcome.status, 1);
    EXPECT_EQ(outcome.out, "");
    return outcome.err;
  };
  const auto error_for = [&](std::string_view text) {
    return error_of({folder_.Write("input", text)});
  };
  EXPECT_THAT(error_for(""), HasSubstr("it is empty"));
  EXPECT_THAT(error_for(".version 8.0\n.target sm_90\n.address_size 64\n"), HasSubstr("it is PTX"));
  EXPECT_THAT(error_for("main:\n\t.cfi_startproc\n\tretq\n"), HasSubstr("the host's assembly"));
  EXPECT_THAT(error_for("buffer_type a;\ns_sum += 1;\n"), HasSubstr("holds no GPU code"));
  EXPECT_THAT(error_of({"/usr/bin/env"}), HasSubstr("holds no GPU code"));
  EXPECT_THAT(error_of({folder_.Path() / "absent"}), HasSubstr("No such file"));
  EXPECT_THAT(error_of({file_, "-k", "conv"}), HasSubstr("no kernel in"));
  EXPECT_THAT(error_of({SourcePath("tests/fixtures/synthetic-mi200")}),
              HasSubstr("holds no kernel code"));
  std::filesystem::resize_file(folder_.Write("huge", ""), uint64_t{3} << 30);
  EXPECT_THAT(error_of({folder_.Path() / "huge"}), HasSubstr("larger than the limit"));
}

TEST_F(IsaCommand, NeverWritesOverItsInput) {
  const std::string input = folder_.Write("k.txt", text_);
  EXPECT_EQ(
      RunRidge({"isa", input, "--output-format", "txt", "--output-name", input, "--overwrite"})
          .status,
      1);
  EXPECT_EQ(ReadSmallFile(input), text_);
}

// Gives `workload` the code in `object` for the kernel `symbol`.
void Keep(const std::string& object, const std::string& symbol, Workload& workload) {
  const std::string image = ReadSmallFile(object);
  const uint64_t id = record::Hash(image);
  const std::filesystem::path folder = std::filesystem::path(object).parent_path() / "code";
  record::CodeWriter(folder).Store(id, image);
  workload.code_objects = {{id, {symbol}, record::CodeFile(folder, id)}};
}

// The counters are recorded, and the code is built afresh from the same source.
TEST_F(IsaCommand, FindingsOfAnalyzeCiteTheirLines) {
  SKIP_WITHOUT_CUDA_TOOLS();
  const std::string cubin = folder_.Path() / "tour.cubin";
  RunTool(
      {"nvcc", "-cubin", "-arch=sm_90", "-lineinfo", SourcePath("examples/tour.cu"), "-o", cubin});
  Workload workload = ImportWorkload(SourcePath("examples/workloads/tour"));
  Keep(cubin, "_Z15transpose_tiledPfPKfi", workload);
  const std::string path = folder_.Path() / "workload";
  WriteNativeWorkload(workload, path);

  const Json finding = AnalyzeAsJson({"-p", path, "--findings"})["workloads"][0]["findings"][0];
  EXPECT_EQ(finding["rule"], "lds.bank_conflicts");
  const std::string source = ReadSmallFile(SourcePath("examples/kernels.cuh"));
  ASSERT_EQ(finding["sources"].size(), 2);
  for (const std::string place : finding["sources"]) {
    EXPECT_THAT(Split(source, '\n').at(std::stoi(place.substr(place.rfind(':') + 1)) - 1),
                HasSubstr("tile["));
  }

  // The summary starts no disassembler, and with saved text nothing needs one.
  EXPECT_THAT(RunRidge({"analyze", "-p", path}).out, Not(HasSubstr("kernels.cuh")));
  const Words without_tools = {"/usr/bin/env", "PATH=", "CUDA_HOME=" + path, BuildPath("ridge")};
  EXPECT_THAT(RunProgram(without_tools + Words{"isa", path}).err, HasSubstr("takes nvdisasm"));
  SaveDisassembly(std::make_shared<Workload>(ImportWorkload(path)), 10);
  EXPECT_THAT(RunProgram(without_tools + Words{"analyze", "-p", path}).out,
              HasSubstr("kernels.cuh:"));
  EXPECT_THAT(RunProgram(without_tools + Words{"isa", path}).out,
              HasSubstr("4096 B of shared memory"));
}

TEST_F(IsaCommand, TheHottestLineOnAnH200IsThePlantedLoad) {
  const std::string path = SourcePath("tests/fixtures/isa/slow-line");
  const int planted = LineMarked(SourcePath("tests/gpu/slow_line.cu"), "planted");
  EXPECT_THAT(
      RunRidge({"isa", path}).out,
      ContainsRegex(Format("-\nslow_line.cu:{} +100% +0.3% +long_scoreboard 100%", planted)));

  const Json lines =
      AnalyzeAsJson({"-p", path, "-b", "21"})["workloads"][0]["pc_sampling"][0]["lines"];
  EXPECT_THAT(lines[0]["source"].get<std::string>(), testing::EndsWith(Format(":{}", planted)));
  EXPECT_THAT(lines[1]["source"].get<std::string>(), testing::EndsWith(Format(":{}", planted + 1)));
  EXPECT_EQ(lines[0]["blamed"], lines[1]["stalls"]["long_scoreboard"]);
}

// The code is real, and the samples are synthetic: 90 at the wait of the loop in `prefetch`.
TEST_F(IsaCommand, JoinsAmdSamplesToKeptCode) {
  SKIP_WITHOUT_LLVM();
  const std::string object = folder_.Path() / "k.hsaco";
  CompileHip({"--offload-arch=gfx942", "--cuda-device-only", "--no-gpu-bundle-output", "-g"},
             object);
  const Json code = IsaJson({object, "-k", "^prefetch$", "--listing"})["kernels"][0];
  const auto offset_of = [&](size_t index) -> uint64_t {
    return code["listing"]["instructions"][index]["offset"];
  };
  const Json& wait = code["waits"].at(0);

  WorkloadBuilder builder("gfx942");
  Workload& workload = builder.Launch("prefetch", 1000).Get();
  Keep(object, "prefetch.kd", workload);
  workload.sample_sites = {{offset_of(wait["instruction"]), "s_waitcnt vmcnt(0)", "", "waitcnt"},
                           {offset_of(0), "", "", "issued", workload.code_objects[0].id}};
  workload.pc_samples = {{0, 0, 90}, {0, 1, 10}};
  const std::string path = folder_.Path() / "workload";
  WriteNativeWorkload(workload, path);

  const Json top = IsaJson({path})["kernels"][0]["findings"][0];
  EXPECT_EQ(top["rule"], "vmem_wait");
  EXPECT_EQ(top["samples"], 90);
  const Json profile = AnalyzeAsJson({"-p", path, "-b", "21"})["workloads"][0]["pc_sampling"][0];
  EXPECT_EQ(profile["samples"], 100);
  EXPECT_EQ(profile["lines"][0]["source"],
            Format("{}:{}", Planted(), LineMarked(Planted(), "planted in prefetch")));
  EXPECT_EQ(profile["instructions"][0]["offset"], offset_of(wait["loads"][0]));
  EXPECT_EQ(profile["instructions"][0]["blamed"], 90);
  EXPECT_EQ(profile["instructions"][1]["waits_for"][0], offset_of(wait["loads"][0]));
}

}  // namespace
}  // namespace ridge::test
