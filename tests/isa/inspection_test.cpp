// What is found in synthetic code, with every figure worked out by hand.

#include <gmock/gmock.h>

#include "isa/inspected.hpp"
#include "isa/samples.hpp"
#include "support/errors.hpp"

namespace ridge::isa {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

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

}  // namespace
}  // namespace ridge::isa
