// The build as `cmake --install`, the packages and the standalone file deliver it.
#include <gmock/gmock.h>
#include <unistd.h>

#include "base/format.hpp"
#include "support/paths.hpp"
#include "support/run_ridge.hpp"

namespace ridge::test {
namespace {
namespace fs = std::filesystem;
using testing::AllOf;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

class Install : public testing::Test {
 protected:
  Install() { fs::permissions(folder_.Path(), fs::perms::others_exec, fs::perm_options::add); }

  [[nodiscard]] Outcome Try(const std::string& commands) const {
    return RunProgram({"env", kIgnoreMesasLeak, "BUILD=" + BuildPath("").string(),
                       "SOURCE=" + SourcePath("").string(), std::string("CMAKE=") + RIDGE_CMAKE,
                       std::string("CPACK=") + RIDGE_CPACK, "bash", "-ec", commands},
                      folder_.Path());
  }

  std::string Run(const std::string& commands) const {
    const Outcome outcome = Try(commands);
    EXPECT_EQ(outcome.status, 0) << commands << "\n" << outcome.out << outcome.err;
    return outcome.out;
  }

  // Into the folder `prefix`, by way of another, and read-only.
  void InstallAndMove() const {
    Run("$CMAKE --install $BUILD --prefix first && mv first prefix && find prefix -type f | "
        "xargs chmod a-w");
  }

  void ExpectMainJobFrom(const std::string& program) const {
    EXPECT_THAT(Run("$SOURCE/scripts/check-install " + program), HasSubstr("works"));
  }

  [[nodiscard]] bool Has(const std::string& command) const {
    return Try("command -v " + command).status == 0;
  }

  TempFolder folder_;
};

TEST_F(Install, GivesAPrefixThatCanBeMoved) {
  InstallAndMove();
  ExpectMainJobFrom("prefix/bin/ridge");
}

TEST_F(Install, HasAModuleForLmod) {
  constexpr const char* kLmod = "/usr/share/lmod/lmod/init/bash";
  if (!fs::exists(kLmod)) GTEST_SKIP() << "Lmod is not installed";
  InstallAndMove();
  EXPECT_THAT(Run(Format("export HOME=$PWD; source {}; module use prefix/share/ridge/modulefiles\n"
                         "module load ridge; rocprof-compute --version; man -w ridge\n"
                         "module unload ridge; ! command -v ridge | grep \"$PWD\"",
                         kLmod)),
              AllOf(HasSubstr("rocprofiler-compute version"), HasSubstr("share/man/man1/ridge.1")));
}

TEST_F(Install, HasAManPageForEachCommand) {
  if (!Has("man")) GTEST_SKIP() << "man is not installed";
  InstallAndMove();
  const Outcome pages =
      Try("export MANPATH=$PWD/prefix/share/man LC_ALL=C\n"
          "man --warnings rocprof-compute; man --warnings ridge-profile");
  EXPECT_EQ(pages.err, "");
  EXPECT_THAT(pages.out, AllOf(HasSubstr("ridge-analyze(1)"), HasSubstr("--replay-budget SECONDS"),
                               Not(HasSubstr("--join-type"))));
}

TEST_F(Install, CompletesInBash) {
  InstallAndMove();
  const auto complete = [&](const std::string& words) {
    return Run(
        Format("source prefix/share/bash-completion/completions/rocprof-compute\n"
               "COMP_WORDS=(ridge {}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))\n"
               "_ridge prefix/bin/ridge; echo \"${{COMPREPLY[*]}}\"",
               words));
  };
  EXPECT_EQ(complete("-q ana"), "analyze\n");
  EXPECT_EQ(complete("profile --replay-"), "--replay-budget\n");
  EXPECT_EQ(complete("profile --replay r"), "rotate\n");
  EXPECT_EQ(complete("analyze -p w -b sol l2_p"), "l2_per_channel\n");
  EXPECT_THAT(complete("explain l2.hit_r"), StartsWith("l2.hit_rate"));
  EXPECT_EQ(complete("--list-metrics gfx95"), "gfx950\n");
  EXPECT_EQ(complete("analyze -p ''"), "\n");
  EXPECT_EQ(complete("profile -- ./app --rep"), "\n");
}

TEST_F(Install, CompletesInZsh) {
  if (!Has("zsh")) GTEST_SKIP() << "zsh is not installed";
  InstallAndMove();
  folder_.Write("type.zsh", R"(
    zmodload zsh/zpty
    zpty shell zsh -f
    zpty -w shell 'fpath=($PWD/prefix/share/zsh/site-functions $fpath) path=($PWD/prefix/bin $path)'
    zpty -w shell 'autoload compinit; compinit -u -D'
    zpty -w shell $'ridge explain lds.bank_conflict_ra\t --arch gfx90a; exit'
    zpty -r shell)");
  EXPECT_THAT(Run("TERM=dumb timeout 60 zsh type.zsh"), HasSubstr("Bank Conflict Rate"));
}

TEST_F(Install, MakesAnArchiveAndADebianPackageThatWork) {
  if (!Has("dpkg-shlibdeps")) GTEST_SKIP() << "dpkg-dev is not installed";
  Run("$CPACK --config $BUILD/CPackConfig.cmake -B packages\n"
      "tar xf packages/*.tar.gz; dpkg --extract packages/*.deb root");
  EXPECT_THAT(Run("dpkg --field packages/*.deb Depends"), HasSubstr("libc6"));
  ExpectMainJobFrom("ridge-*/bin/ridge");
  ExpectMainJobFrom("root/usr/bin/ridge");
}

TEST_F(Install, CanTakeItsTestsAlong) {
  InstallAndMove();
  Run("$CMAKE --install $BUILD --prefix prefix --component tests");
  const std::string ctest = "${CMAKE%cmake}ctest --test-dir prefix/libexec/ridge -R cli_test";
  const std::string command = "GTEST_FILTER='Summary.*' " + ctest;
  EXPECT_THAT(Run(command), HasSubstr("100% tests passed"));
  Run("rm prefix/bin/ridge");
  EXPECT_NE(Try(command).status, 0) << "the tests did not use the installed program";
}

TEST_F(Install, TheStandaloneFileCarriesEverything) {
  Run("cp $BUILD/standalone/ridge . && ln -s ridge rocprof-compute");
  ExpectMainJobFrom("./ridge");
}

TEST_F(Install, TheStandaloneFileUnpacksForManyAtOnceAndMendsItsFolder) {
  EXPECT_EQ(
      Run("export STANDALONEBINARY_EXTRACT_DIR=$PWD/cache\n"
          "for i in 1 2 3 4 5 6; do $BUILD/standalone/ridge --version & done | grep -c ridge\n"
          "rm cache/*/*/lib/ridge/libridge_rocm.so; $BUILD/standalone/ridge -v >/dev/null\n"
          "basename cache/*/*/lib/ridge/libridge_rocm.so; stat -c %a cache/*"),
      "6\nlibridge_rocm.so\n700\n");
}

TEST_F(Install, TheStandaloneFileRunsNothingThatOthersCouldChange) {
  const std::string mine = Format("ridge-{}", geteuid());
  for (const std::string& preparation :
       {"mkdir -m 777 cache/" + mine, "mkdir -m 700 cache/x; ln -s x cache/" + mine,
        std::string("chmod 777 cache")}) {
    const Outcome outcome = Try("rm -rf cache; mkdir cache; " + preparation +
                                "; STANDALONEBINARY_EXTRACT_DIR=cache $BUILD/standalone/ridge -v");
    EXPECT_EQ(outcome.status, 1) << preparation;
    EXPECT_THAT(outcome.err, HasSubstr("set STANDALONEBINARY_EXTRACT_DIR to another folder"));
    EXPECT_EQ(Run("find cache -type f"), "");
  }
}

}  // namespace
}  // namespace ridge::test
