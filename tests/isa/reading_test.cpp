// Reading each tool's form of synthetic code, with every figure worked out by hand.

#include <gmock/gmock.h>

#include "isa/inspected.hpp"
#include "support/errors.hpp"

namespace ridge::isa {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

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
