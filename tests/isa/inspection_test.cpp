// Synthetic code, with every figure worked out by hand.

#include "isa/inspection.hpp"

#include <gmock/gmock.h>

#include "base/file.hpp"
#include "isa/rules.hpp"
#include "isa/samples.hpp"
#include "isa/source_lines.hpp"
#include "support/analysis_helpers.hpp"
#include "support/errors.hpp"
#include "support/paths.hpp"

namespace ridge::isa {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

Device Chip(const std::string& arch) { return test::BuiltInCatalog().DeviceOfArch(arch); }

struct Inspected : Inspection {
  explicit Inspected(const std::string& text, const std::string& arch = "gfx942")
      : module(ReadModule(text, "text")) {
    static_cast<Inspection&>(*this) = Inspect(module, module.functions.at(0), Chip(arch));
  }

  // "spill gemm.hip:12 x1 depth 1".
  [[nodiscard]] std::vector<std::string> Findings() const {
    std::vector<std::string> texts;
    texts.reserve(findings.size());
    for (const Finding& finding : findings) {
      texts.push_back(Format("{} {} x{} depth {}", finding.rule->name,
                             module.sources.ShortText(finding.place), finding.instructions.size(),
                             finding.loop_depth));
    }
    return texts;
  }

  [[nodiscard]] std::vector<int> Live() const {
    std::vector<int> live;
    live.reserve(steps.size());
    for (const Step& step : steps) live.push_back(step.live_registers);
    return live;
  }

  [[nodiscard]] std::vector<uint32_t> Depths() const {
    std::vector<uint32_t> depths;
    depths.reserve(steps.size());
    for (const Step& step : steps) depths.push_back(DepthOf(step.loop));
    return depths;
  }

  Module module;
};

std::string Fixture(const std::string& name) {
  return ReadSmallFile(test::SourcePath("tests/fixtures/isa/" + name));
}

// A kernel from instructions and labels with '|' between them.
std::string Amd(std::string code, const std::string& arch = "gfx942") {
  std::ranges::replace(code, '|', '\n');
  return Format(".amdgcn_target \"amdgcn-amd-amdhsa--{}\"\nkernel:\n{}\ns_endpgm\n", arch, code);
}

// The same as cuobjdump prints it.
std::string Sass(const std::string& code) {
  std::string text = "code for sm_90\nFunction : kernel\n";
  int address = -16;
  for (const std::string_view instruction : Split(code, '|'))
    text += Format("/*{:04x}*/ {} ;\n", address += 16, instruction);
  return text + Format("/*{:04x}*/ EXIT ;\n", address + 16);
}

std::string Times(int count, const std::string& instruction) {
  std::string code;
  for (int i = 0; i < count; ++i) code += instruction + "|";
  return code;
}

TEST(AmdAssembly, GivesResourcesCountsAndLoops) {
  const Inspected gemm(Fixture("synthetic.s"));
  ASSERT_EQ(gemm.module.functions.size(), 2);
  EXPECT_EQ(gemm.module.functions[0].arch, "gfx942");
  EXPECT_TRUE(gemm.module.functions[0].is_kernel);
  EXPECT_FALSE(gemm.module.functions[1].is_kernel);
  EXPECT_THAT(gemm.module.notes, IsEmpty());

  const Resources& resources = gemm.resources;
  EXPECT_THAT((std::array{resources.vgpr, resources.agpr, resources.sgpr, resources.lds_bytes,
                          resources.scratch_bytes}),
              ElementsAre(126, 4, 9, 8192, 48));
  std::vector<uint32_t> counts;
  counts.reserve(kCountFields.size());
  for (const auto& [name, field] : kCountFields) counts.push_back(gemm.counts.*field);
  EXPECT_THAT(counts, ElementsAre(3, 1, 1, 0, 2, 2, 2, 1));
  EXPECT_EQ(gemm.steps.size(), 21);
  EXPECT_EQ(gemm.instructions_without_line, 2);

  ASSERT_EQ(gemm.loops.size(), 2);
  EXPECT_EQ(gemm.loops[0].instructions, 13);
  EXPECT_EQ(gemm.loops[1].parent, 0);
  EXPECT_THAT(gemm.loops[1].mix, ElementsAre(0, 2, 1, 0, 0, 0, 0, 1, 0, 0, 1));
}

TEST(AmdAssembly, RanksLoopsFirstAndCitesTheUsersLines) {
  const Inspected gemm(Fixture("synthetic.s"));
  EXPECT_THAT(
      gemm.Findings(),
      ElementsAre("spill gemm.hip:12 x1 depth 1", "vmem_wait tile.hpp:5 x1 depth 1",
                  "matrix_nops gemm.hip:16 x1 depth 2", "narrow_loads tile.hpp:5 x2 depth 1",
                  "spill gemm.hip:10 x3 depth 0", "stack_array gemm.hip:11 x1 depth 0"));
  const SourceMap& sources = gemm.module.sources;
  EXPECT_EQ(sources.Text(gemm.findings[1].place), "/src/tile.hpp:5");
  EXPECT_EQ(sources.Text(sources[gemm.findings[1].place].caller), "/src/gemm.hip:13");
  EXPECT_EQ(gemm.findings[1].message,
            "1 full wait (at gemm.hip:14) for 2 loads, with 1 instruction (4 cycles) of work in "
            "between.");
  EXPECT_THAT(gemm.findings[2].message, HasSubstr("8 wait states, or 32 cycles"));

  const std::vector<SourceLine> lines = SourceLines(gemm.module, gemm.module.functions[0], gemm);
  const auto call = std::ranges::find(lines, "gemm.hip:13",
                                      [&](auto& line) { return sources.ShortText(line.place); });
  ASSERT_NE(call, lines.end());
  EXPECT_EQ(call->instructions, 0);
  EXPECT_EQ(call->with_inlined, 2);
}

TEST(AmdAssembly, HasAUnitForEachTarget) {
  const Module module =
      ReadModule(Amd("s_nop 1", "gfx90a") + "\tretq\n" + Amd("s_nop 2", "gfx950"), "text");
  ASSERT_EQ(module.functions.size(), 2);
  EXPECT_EQ(module.functions[0].arch, "gfx90a");
  EXPECT_EQ(module.functions[1].arch, "gfx950");
}

TEST(AmdAssembly, EachUnitOfABundleHasItsOwnFiles) {
  const auto unit = [](const std::string& file) {
    return Format("\n# __CLANG_OFFLOAD_BUNDLE____START__ hip\n.file 1 \"{}\"\n{}", file,
                  Amd(".loc 1 7 0"));
  };
  const Module module = ReadModule(unit("a.hip") + unit("b.hip"), "text");
  EXPECT_EQ(module.sources.Text(module.functions.at(0).instructions[0].place), "a.hip:7");
  EXPECT_EQ(module.sources.Text(module.functions.at(1).instructions[0].place), "b.hip:7");
  EXPECT_THAT(module.notes, IsEmpty());
}

TEST(AmdDisassembly, LeavesOutThePaddingBetweenKernels) {
  const Module module = ReadModule(
      "0000000000003bf4 <a>:\n\ts_endpgm // 000000003BF4: BF810000\n\ts_nop 0 // 000000003BF8: "
      "BF800000\n"
      "\tv_cndmask_b32_e32 v0, s0, v0, vcc // 000000003BFC: 00000000\n"
      "0000000000003c00 <b>:\n\ts_endpgm // 000000003C00: BF810000\n",
      "text");
  ASSERT_EQ(module.functions.size(), 2);
  EXPECT_EQ(module.functions[0].instructions.size(), 1);
  EXPECT_EQ(module.functions[1].instructions[0].address, 0x3c00);
}

TEST(AmdAssembly, EveryTruncationIsRefusedOrInspected) {
  const std::string whole = Fixture("synthetic.s");
  const size_t first_end = whole.find("s_endpgm");
  const size_t first_info = whole.find("; TotalNumSgprs");
  for (size_t size = 0; size < whole.rfind("\n..."); size += 7) {
    const std::string error = test::ErrorOf([&] {
      const Inspected cut(whole.substr(0, size));
      if (size <= first_end || size > first_info) {
        EXPECT_EQ(cut.module.notes.size(), 1) << size;
      }
    });
    EXPECT_EQ(error == "no error", size > whole.find("s_load") + 1) << size << ": " << error;
  }
}

TEST(NvidiaDisassembly, GivesResourcesSpillsAndWaits) {
  const Inspected sum(Fixture("synthetic.sass"), "sm_90");
  EXPECT_EQ(sum.resources.vgpr, 72);
  EXPECT_EQ(sum.resources.lds_bytes, 4096);
  EXPECT_EQ(sum.resources.scratch_bytes, 16);
  EXPECT_EQ(sum.resources.sgpr, std::nullopt);
  EXPECT_THAT(sum.Depths(), ElementsAre(0, 0, 0, 1, 1, 1, 1, 1, 0, 0));
  EXPECT_THAT(sum.Findings(),
              ElementsAre("vmem_wait load.cuh:8 x1 depth 1", "spill sum.cu:3 x1 depth 0",
                          "stack_array sum.cu:3 x1 depth 0"));
  // R1 and the pair R2 first; then four loaded registers, one more, and a sum in two.
  EXPECT_THAT(sum.Live(), ElementsAre(3, 3, 2, 6, 7, 5, 2, 2, 0, 0));
}

TEST(NvidiaDisassembly, ScoreboardsCanPutAWaitBeforeTheUse) {
  const Inspected code(
      "code for sm_90\nFunction : kernel\n"
      "/*0000*/ LDG.E R0, [R2] ; /* 0x0 */\n/* 0x000ea20000000000 */\n"  // Sets scoreboard 2.
      "/*0010*/ MOV R5, R6 ; /* 0x0 */\n/* 0x004fe20000000000 */\n"      // Waits for it.
      "/*0020*/ FADD R0, R0, R5 ; /* 0x0 */\n/* 0x000fe20000000000 */\n");
  ASSERT_EQ(code.waits.size(), 1);
  EXPECT_EQ(code.waits[0].instruction, 1);
}

TEST(Loops, AreFoundFromBranchesAndNotFromTheOrderOfBlocks) {
  // The latch stands before the header, and a backward branch that is no loop follows.
  EXPECT_THAT(
      Inspected(
          Amd("s_branch .Lhead|.Llatch:|s_cbranch_scc0 .Lcold|.Lhead:|s_nop 1|s_branch .Llatch|"
              ".Ldone:|s_endpgm|.Lcold:|s_branch .Ldone"))
          .Depths(),
      ElementsAre(0, 1, 1, 1, 0, 0, 0));
  // Two back edges to one header are one loop.
  EXPECT_THAT(Inspected(Amd(".La:|s_nop 1|s_cbranch_scc0 .La|s_cbranch_scc1 .La")).Depths(),
              ElementsAre(1, 1, 1, 0));
}

TEST(Loops, FollowLongBranchesAndJumpTables) {
  EXPECT_THAT(Inspected(Amd(".La:|s_cbranch_scc0 .Lb|s_getpc_b64 s[0:1]|s_add_u32 s0, s0, "
                            "(.La-.Lpost_getpc0)&4294967295|"
                            "s_addc_u32 s1, s1, (.La-.Lpost_getpc0)>>32|s_setpc_b64 s[0:1]|.Lb:"))
                  .Depths(),
              ElementsAre(1, 1, 1, 1, 1, 0));
  EXPECT_THAT(Inspected(Sass("NOP|BRX R4 -0x20|BRA 0x40|NOP|@P0 BRA 0x10")).Depths(),
              ElementsAre(0, 1, 1, 1, 1, 0));
}

TEST(Loops, TooDeepAreRefused) {
  std::string code;
  for (uint32_t i = 0; i <= kDeepestLoop; ++i)
    code = Format(".L{0}:|s_nop 1|{1}s_cbranch_scc0 .L{0}|", i, code);
  EXPECT_THAT(test::ErrorOf([&] { const Inspected deep(Amd(code)); }),
              HasSubstr("deeper than 200"));
}

TEST(Liveness, KeepsValuesAroundLoopsAndThroughAccumulation) {
  EXPECT_THAT(
      Inspected(
          Amd("v_mov_b32 v1, 0|v_mov_b32 v2, 1|.La:|v_mul_f32 v3, v2, v2|v_fmac_f32 v1, v3, v3|"
              "s_cbranch_scc0 .La|global_store_dword v0, v1, s[0:1]"))
          .Live(),
      ElementsAre(2, 3, 4, 3, 3, 0, 0));
  EXPECT_THAT(
      Inspected(Amd("v_dual_mov_b32 v1, 0 :: v_dual_mov_b32 v2, v0|ds_store_b32 v1, v2", "gfx1100"))
          .Live(),
      ElementsAre(2, 0, 0));
  EXPECT_THAT(
      Inspected(Sass("CS2R R4, SRZ|CS2R R6, SRZ|HMMA.16816.F32 R8, R4, R4, RZ|STS.128 [RZ], R8"))
          .Live(),
      ElementsAre(2, 4, 4, 0, 0));
}

TEST(Waits, CountersRetireLoadsInOrder) {
  const Inspected code(Amd(
      "global_load_dword v1, v0, s[0:1]|global_load_dword v2, v0, s[2:3]|"
      "global_store_dword v0, v0, s[4:5]|s_waitcnt vmcnt(2)|v_mov_b32 v3, v1|s_waitcnt vmcnt(1)"));
  ASSERT_EQ(code.waits.size(), 2);
  EXPECT_THAT(code.waits[0].loads, ElementsAre(0));
  EXPECT_FALSE(code.waits[0].is_full);
  EXPECT_THAT(code.waits[1].loads, ElementsAre(1));
  EXPECT_TRUE(code.waits[1].is_full);
  EXPECT_EQ(code.waits[1].instructions_between, 2);
  EXPECT_EQ(code.counts.vmem_full_waits, 0);
  EXPECT_THAT(code.Findings(), IsEmpty());
}

TEST(Waits, FollowAPrefetchAroundItsLoop) {
  const std::string load = "global_load_dword v1, v0, s[0:1]|";
  const std::string work = Times(20, "v_mul_f32 v2, v2, v2");
  const Inspected early(
      Amd(load + ".La:|s_waitcnt vmcnt(0)|" + load + work + "s_cbranch_scc0 .La"));
  ASSERT_EQ(early.waits.size(), 1);
  EXPECT_THAT(early.waits[0].loads, ElementsAre(2));
  EXPECT_EQ(early.waits[0].instructions_between, 21);
  EXPECT_THAT(early.Findings(), IsEmpty());
  EXPECT_THAT(Inspected(Amd(load + ".La:|s_waitcnt vmcnt(0)|" + work + load + "s_cbranch_scc0 .La"))
                  .Findings(),
              ElementsAre("vmem_wait  x1 depth 1"));
  // This wait is in the loop, but only its first trip has anything to wait for.
  EXPECT_THAT(
      Inspected(Amd(load + ".La:|s_waitcnt vmcnt(0)|" + work + "s_cbranch_scc0 .La")).Findings(),
      IsEmpty());
}

TEST(Waits, AreNotBlamedForEarlierPartialOnes) {
  const std::string read = "ds_read_b128 v[4:7], v0|";
  EXPECT_THAT(
      Inspected(Amd(".La:|" + read + read + "s_waitcnt lgkmcnt(1)|" +
                    Times(10, "v_mul_f32 v2, v2, v2") + "s_waitcnt lgkmcnt(0)|s_cbranch_scc0 .La"))
          .Findings(),
      IsEmpty());
}

TEST(Waits, HaveCountersOfTheirOwnOnRdna4) {
  const Inspected code(Amd(
      "s_load_b32 s0, s[0:1]|ds_load_b32 v1, v0|global_load_b32 v2, v0, s[0:1]|s_wait_kmcnt 0x0|"
      "s_wait_loadcnt_dscnt 0x100|s_wait_loadcnt 0x0",
      "gfx1201"));
  ASSERT_EQ(code.waits.size(), 3);
  for (uint32_t i = 0; i < 3; ++i) EXPECT_THAT(code.waits[i].loads, ElementsAre(i));
  EXPECT_EQ(code.counts.vmem_full_waits, 1);
  EXPECT_EQ(code.counts.lds_full_waits, 1);
}

TEST(Waits, ForAGroupOfCopiesAreForTheCopies) {
  const std::string copy = "LDGSTS.E.128 [R4], desc[UR6][R6.64]|";
  const Inspected code(Sass("@!PT LDS RZ, [RZ]|" + copy + copy + "LDGDEPBAR|" + copy +
                            "LDGDEPBAR|DEPBAR.LE SB0, 0x1|DEPBAR.LE SB0, 0x0"));
  ASSERT_EQ(code.waits.size(), 2);
  EXPECT_THAT(code.waits[0].loads, ElementsAre(1, 2));
  EXPECT_FALSE(code.waits[0].is_full);
  EXPECT_THAT(code.waits[1].loads, ElementsAre(4));
  EXPECT_TRUE(code.waits[1].is_full);
  EXPECT_EQ(code.mix[static_cast<size_t>(Kind::kLds)], 0);
}

TEST(Waits, ForNvidiasConstantsAreNoFinding) {
  EXPECT_THAT(Inspected(Sass("LDC R2, c[0x0][0x218]|FADD R0, R0, R2|@P0 BRA 0x0")).Findings(),
              IsEmpty());
}

TEST(MatrixNops, AreFoundInEveryBlockOfALoopAndCiteTheirCause) {
  const auto findings = [](const std::string& rest) {
    return Inspected(Amd(".file 1 \"k.hip\"|.La:|.loc 1 5 0|"
                         "v_mfma_f32_16x16x16_f16 v[0:3], v[4:5], v[4:5], v[0:3]|" +
                         rest + "|.Lb:|.loc 1 9 0|s_cbranch_scc0 .La|s_nop 7"))
        .Findings();
  };
  // The compiler gives a no-op the line of the instruction that needs the result.
  const std::string use = ".loc 1 7 0|s_nop 7|s_nop 1|v_mul_f32 v0, v0, v0";
  EXPECT_THAT(findings(use), ElementsAre("matrix_nops k.hip:5 x2 depth 1"));
  EXPECT_THAT(findings("s_cbranch_scc1 .Lb|" + use), ElementsAre("matrix_nops k.hip:5 x2 depth 1"));
  EXPECT_THAT(findings(".loc 1 6 0|s_nop 7|s_nop 7"),
              ElementsAre("matrix_nops k.hip:6 x2 depth 1"));
}

TEST(Fp64, IsStrayWhereWideStoresHoldFloats) {
  const auto findings = [](const std::string& stored) {
    return Inspected(Amd("v_cvt_f64_f32 v[2:3], v1|v_fma_f64 v[2:3], v[2:3], s[0:1], s[2:3]|"
                         "v_cvt_f32_f64 v4, v[2:3]|global_store_dwordx2 v0, " +
                         stored + ", s[4:5]"))
        .Findings();
  };
  EXPECT_THAT(findings("v[4:5]"), ElementsAre("fp64  x3 depth 0"));
  EXPECT_THAT(findings("v[2:3]"), IsEmpty());
}

TEST(Scratch, AClauseIsMarkedOnceOnRdna) {
  const std::string store = "scratch_store_b32 off, v1, off|";
  const Inspected code(
      Amd("s_clause 0x1 ; 8-byte Folded Spill|" + store + store + store, "gfx1100"));
  EXPECT_EQ(code.counts.spill_stores, 2);
  EXPECT_EQ(code.counts.stack_stores, 1);
}

TEST(Scratch, OlderCompilersMarkNoClause) {
  const std::string load = "scratch_load_b32 v1, off, off|";
  const Inspected code(Amd("scratch_store_b32 off, v1, off ; 4-byte Folded Spill|s_clause 0x1|" +
                               load + "scratch_load_b32 v2, v0, off",
                           "gfx1100"));
  EXPECT_EQ(code.counts.spill_loads, 1);
  EXPECT_EQ(code.counts.stack_loads, 1);
}

TEST(Scratch, IsOneBufferAmongOthersOnGfx90a) {
  const Inspected code(
      Amd("s_add_u32 s8, s8, s7|s_waitcnt lgkmcnt(0)|buffer_store_dword v1, off, s[8:11], 0|"
          "buffer_store_dword v1, v0, s[0:3], 0 offen",
          "gfx90a"));
  EXPECT_EQ(code.steps[2].kind, Kind::kScratch);
  EXPECT_EQ(code.steps[3].kind, Kind::kMemory);
}

TEST(Scratch, UnmarkedSlotsAreSpillsIfWrittenAndReadInPlace) {
  const Inspected code(Sass("STL [R1], R2|STL.64 [R1+0x8], RZ|LDL R3, [R4+0x8]|LDL.LU R2, [R1]"));
  EXPECT_THAT((std::array{code.counts.spill_stores, code.counts.spill_loads,
                          code.counts.stack_stores, code.counts.stack_loads}),
              ElementsAre(1, 1, 1, 1));
  EXPECT_TRUE(code.are_spills_inferred);
}

TEST(Scratch, ScalarSpillsNeedTheCompilersWord) {
  const std::string code =
      Amd("v_writelane_b32 v9, s4, 0|v_readlane_b32 s4, v9, 0|v_readlane_b32 s5, v1, 0");
  EXPECT_THAT(Inspected(code).Findings(), IsEmpty());
  EXPECT_THAT(
      Inspected(code + "amdhsa.kernels:\n  - .sgpr_spill_count: 1\n    .symbol: kernel.kd\n...\n")
          .Findings(),
      ElementsAre("scalar_spill  x2 depth 0"));
}

TEST(NarrowLoads, MustBeNeighboursFromAnUnchangedAddress) {
  const auto findings = [](const std::string& second) {
    return Inspected(Sass("LDG.E R0, desc[UR4][R2.64+-0x4]|" + second)).Findings();
  };
  EXPECT_THAT(findings("LDG.E R5, desc[UR4][R2.64]"), ElementsAre("narrow_loads  x2 depth 0"));
  EXPECT_THAT(findings("LDG.E R5, desc[UR4][R2.64+0x4]"), IsEmpty());
  EXPECT_THAT(findings("MOV R3, R9|LDG.E R5, desc[UR4][R2.64]"), IsEmpty());
}

// Waves, limiter, and the next level with the registers and the LDS to save for it.
std::string OccupancyText(const std::string& arch, const Resources& resources) {
  const Occupancy occupancy = OccupancyOf(resources, Chip(arch)).value();
  const NextLevel next = occupancy.next.value_or(NextLevel());
  return Format("{} {}, {} for {} {}", occupancy.waves, Name(occupancy.limiter), next.waves,
                next.fewer_vgprs, next.fewer_lds_bytes);
}

TEST(Occupancy, NamesItsLimiterAndTheNextLevel) {
  EXPECT_EQ(OccupancyText("gfx942", {.total_vgpr = 64}), "8 none, 0 for 0 0");
  EXPECT_EQ(OccupancyText("gfx942", {.total_vgpr = 132}), "3 vgpr, 4 for 4 0");
  EXPECT_EQ(OccupancyText("gfx942", {.sgpr = 104, .total_vgpr = 8}), "7 sgpr, 8 for 0 0");
  EXPECT_EQ(OccupancyText("gfx942", {.total_vgpr = 8, .allocated_vgpr = 169}),
            "2 waves_per_eu, 0 for 0 0");
  // Two workgroups of four waves fit in 64 KiB; three would have 21,504 bytes each.
  EXPECT_EQ(OccupancyText("gfx942", {.total_vgpr = 200, .lds_bytes = 32768, .workgroup_size = 256}),
            "2 vgpr, 3 for 32 11264");
  EXPECT_EQ(OccupancyText("gfx950", {.total_vgpr = 8, .lds_bytes = 32768, .workgroup_size = 256}),
            "4 lds, 5 for 0 768");
  EXPECT_EQ(OccupancyText("gfx1100", {.total_vgpr = 256}), "5 vgpr, 6 for 16 0");
  // 72 registers allow 28 warps, but only three whole blocks of eight.
  EXPECT_EQ(
      OccupancyText("sm_90", {.total_vgpr = 72, .workgroup_size = 256, .is_workgroup_exact = true}),
      "6 vgpr, 8 for 8 0");
  EXPECT_EQ(
      OccupancyText("sm_90", {.total_vgpr = 16, .workgroup_size = 32, .is_workgroup_exact = true}),
      "8 workgroup_size, 0 for 0 0");
}

TEST(Occupancy, IsKnownForVoltaAndTuring) {
  const Resources block{
      .total_vgpr = 32, .lds_bytes = 20'000, .workgroup_size = 256, .is_workgroup_exact = true};
  // Blocks of 20,224 bytes: four fit in 96 KiB and three in 64.
  EXPECT_EQ(OccupancyText("sm_70", block), "8 lds, 10 for 0 544");
  EXPECT_EQ(OccupancyText("sm_75", block), "6 lds, 8 for 0 3616");
}

TEST(Samples, StallsAreBlamedOnTheLoadsOfTheirKind) {
  Inspected sum(Fixture("synthetic.sass"), "sm_90");
  AddSamples(std::vector<Sample>{{5, "long_scoreboard", 80},
                                 {5, "issued", 2},
                                 {6, "short_scoreboard", 10},
                                 {1, "lg_throttle", 90}},
             sum);
  EXPECT_EQ(sum.samples[3].Cost(), 80);
  EXPECT_EQ(sum.samples[4].Cost(), 10);
  EXPECT_EQ(sum.samples[5].Cost(), 2);
  EXPECT_THAT(sum.samples[5].waits_for, ElementsAre(3));
  // What was measured outranks what is in a loop.
  EXPECT_EQ(sum.findings[0].rule->name, "spill");
  EXPECT_EQ(sum.findings[1].samples, 80);
}

TEST(Samples, LoadsShareTheBlameForOneWait) {
  Inspected gemm(Fixture("synthetic.s"));
  AddSamples(std::vector<Sample>{{9, "waitcnt", 7}, {9, "", 4}, {13, "", 5}}, gemm);
  EXPECT_EQ(gemm.samples[6].blamed, 3 + 2);
  EXPECT_EQ(gemm.samples[7].blamed, 4 + 2);
  EXPECT_EQ(gemm.samples[13].Cost(), 5);
}

std::string Declared(std::string_view descriptor, std::string_view comments) {
  return Format(
      ".type k,@function\nk:\n v_mov_b32 v1, 0\n s_endpgm\n.amdhsa_kernel "
      "k\n{}\n.end_amdhsa_kernel\n{}\n",
      descriptor, comments);
}

TEST(Declarations, TheDescriptorOutranksStaleComments) {
  const Inspected edited(
      Declared(".amdhsa_next_free_vgpr 216\n.amdhsa_next_free_sgpr 40\n"
               ".amdhsa_group_segment_fixed_size 512",
               "; NumVgprs: 96\n; NumVGPRsForWavesPerEU: 96\n; NumSgprs: 8\n; LDSByteSize: 0"),
      "gfx1100");
  EXPECT_EQ(edited.resources.vgpr, 216);
  EXPECT_EQ(edited.resources.sgpr, 40);
  EXPECT_EQ(edited.resources.lds_bytes, 512);
  EXPECT_EQ(edited.occupancy.value_or(Occupancy()).waves, 7);
  EXPECT_EQ(edited.module.notes.at(0).code, "stale_comments");

  const Inspected fewer(Declared(".amdhsa_next_free_vgpr 96\n.amdhsa_accum_offset 64",
                                 "; NumVgprs: 128\n; NumAgprs: 128\n; TotalNumVgprs: 256"));
  EXPECT_EQ(fewer.resources.total_vgpr, 96);
  EXPECT_EQ(fewer.resources.agpr, 32);

  const Inspected capped(
      Declared(".amdhsa_next_free_vgpr 129", "; NumVgprs: 2\n; NumVGPRsForWavesPerEU: 129"));
  EXPECT_EQ(capped.resources.vgpr, 2);
  EXPECT_EQ(capped.occupancy.value_or(Occupancy()).limiter, Limiter::kWavesAttribute);
  EXPECT_THAT(capped.module.notes, IsEmpty());
}

TEST(TritonsSass, HasItsNameLinesAndLoops) {
  const Inspected lined(
      "Function:add\n//## File \"add.py\", line 7\n//## File \".nv_debug_ptx_txt\", line 19\n"
      "/*0000*/ EXIT ;\n",
      "sm_90");
  EXPECT_EQ(lined.module.functions[0].symbol, "add");
  EXPECT_EQ(lined.module.sources.ShortText(lined.module.functions[0].instructions[0].place),
            "add.py:7");

  const Inspected bare(
      "Function:sum\n--:-:-:-:2\tMOV R0, RZ;\nLBB0:\n--:-:2:-:1\tLDG.E R1, [R2.64];\n"
      "04:-:-:Y:4\tFADD R0, R0, R1;\n--:-:-:-:5\t@P0 BRA LBB0;\n--:-:-:-:5\tEXIT;\n",
      "sm_90");
  EXPECT_EQ(bare.module.functions[0].symbol, "sum");
  EXPECT_THAT(bare.Depths(), ElementsAre(0, 1, 1, 1, 0));
  EXPECT_EQ(bare.counts.vmem_full_waits, 1);
}

}  // namespace
}  // namespace ridge::isa
