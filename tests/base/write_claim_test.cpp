#include "base/write_claim.hpp"

#include <algorithm>
#include <array>
#include <chrono>
#include <csignal>
#include <set>
#include <thread>
#include <utility>

#include <gmock/gmock.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/error.hpp"
#include "base/sidecar.hpp"
#include "base/temporary_folder.hpp"
#include "support/errors.hpp"
#include "support/paths.hpp"

namespace ridge::test {
namespace {
namespace fs = std::filesystem;

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

// Another process, which is killed with the object.
class Child {
 public:
  explicit Child(const std::function<int()>& work) : pid_(fork()) {
    if (pid_ != 0) return;
    try {
      _exit(work());
    } catch (const Error&) {
      _exit(1);
    }
  }
  ~Child() {
    if (pid_ != 0) End(SIGKILL);
  }
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;

  // Called by the work: returns only by a signal.
  [[noreturn]] static void Rest() {
    std::raise(SIGSTOP);
    for (;;) pause();
  }
  // False if it ends instead.
  [[nodiscard]] bool AwaitRest() const {
    siginfo_t change{};
    waitid(P_PID, pid_, &change, WEXITED | WSTOPPED | WNOWAIT);
    kill(pid_, SIGCONT);
    return change.si_code == CLD_STOPPED;
  }
  void KillWithoutReaping() const {
    siginfo_t ending{};
    kill(pid_, SIGKILL);
    waitid(P_PID, pid_, &ending, WEXITED | WNOWAIT);
  }
  // Returns its status as a shell gives it.
  int End(int signal = 0) {
    int status = 0;
    kill(pid_, signal);
    waitpid(std::exchange(pid_, 0), &status, 0);
    return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
  }

 private:
  pid_t pid_;
};

class Writers : public testing::Test {
 protected:
  // Stops halfway through writing a folder.
  [[nodiscard]] std::function<int()> HalfWriter(const WriteClaim::Share& share = {}) const {
    return [this, share] {
      WriteClaim(target_, share).Publish(IfExists::kReplace, [](const fs::path& draft) {
        fs::create_directories(draft / "a/b");
        WriteFile(draft / "a/b/c", "half");
        Child::Rest();
      });
      return 0;
    };
  }

  [[nodiscard]] std::set<std::string> Names() const {
    std::set<std::string> names;
    for (const fs::path& entry : fs::directory_iterator(folder_.Path()))
      names.insert(entry.filename());
    return names;
  }

  [[nodiscard]] std::string Refusal(const WriteClaim::Share& share = {}) const {
    try {
      const WriteClaim claim(target_, share);
      return "";
    } catch (const Error& error) {
      return error.what();
    }
  }

  [[nodiscard]] fs::path ClaimFromAnotherMachine() const {
    return folder_.Write(".out.lock_1_0-abc_77_5", "x");
  }

  TempFolder folder_;
  const fs::path target_ = folder_.Path() / "out";
};

TEST_F(Writers, TheSecondIsRefusedAndChangesNothing) {
  const Child first(HalfWriter());
  ASSERT_TRUE(first.AwaitRest());
  const std::set<std::string> before = Names();
  EXPECT_THAT(Refusal(), HasSubstr("another ridge is already writing " + target_.string()));
  { const WriteClaim another_output(folder_.Path() / "out.2"); }
  EXPECT_EQ(Names(), before);
}

TEST_F(Writers, OfManyAtOnceExactlyOneGoesOn) {
  for (int round = 0; round < 20; ++round) {
    std::array<int, 2> start{};
    ASSERT_EQ(pipe(start.data()), 0);
    std::vector<std::unique_ptr<Child>> writers;
    for (int i = 0; i < 6; ++i) {
      writers.push_back(std::make_unique<Child>([&] {
        close(start[1]);
        if (char none = 0; read(start[0], &none, 1) != 0) return 2;
        return HalfWriter()();
      }));
    }
    close(start[0]);
    close(start[1]);
    EXPECT_EQ(std::ranges::count_if(writers, &Child::AwaitRest), 1);
  }
}

TEST_F(Writers, ASignalRemovesTheDraftAndKeepsTheEarlierOutput) {
  folder_.Write("out/earlier", "whole");
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    Child writer([&] {
      std::signal(signal, SIG_DFL);
      const TemporaryFolder scratch(folder_.Path());
      return HalfWriter()();
    });
    ASSERT_TRUE(writer.AwaitRest());
    EXPECT_EQ(Names().size(), 4);
    EXPECT_EQ(writer.End(signal), 128 + signal);
    EXPECT_THAT(Names(), ElementsAre("out"));
  }
  EXPECT_EQ(ReadSmallFile(target_ / "earlier"), "whole");
}

TEST_F(Writers, AnIgnoredSignalStaysIgnored) {
  Child writer([&] {
    std::signal(SIGHUP, SIG_IGN);
    WriteClaim(target_).Publish(IfExists::kRefuse, [](const fs::path& draft) {
      WriteFile(draft, "whole");
      std::raise(SIGHUP);
    });
    return 0;
  });
  EXPECT_EQ(writer.End(), 0);
  EXPECT_EQ(ReadSmallFile(target_), "whole");
}

TEST_F(Writers, AKilledOneBlocksNobodyAndIsClearedByAnyWriteInItsFolder) {
  for (const char* next : {"out", "other"}) {
    const Child killed(HalfWriter());
    ASSERT_TRUE(killed.AwaitRest());
    killed.KillWithoutReaping();
    EXPECT_EQ(Names().size(), 2);
    { const WriteClaim claim(folder_.Path() / next); }
    EXPECT_THAT(Names(), IsEmpty());
  }
}

TEST_F(Writers, OnlyRidgesOwnLeftoversAreCleared) {
  for (const char* name :
       {".out.new-123", ".out.new-abc_7_5", ".out.new", ".out.old-2", ".other.new-abc_7_5"}) {
    folder_.Write(name, "");
  }
  EXPECT_EQ(Refusal(), "");
  EXPECT_THAT(Names(), ElementsAre(".other.new-abc_7_5", ".out.new", ".out.old-2"));
}

TEST_F(Writers, AnOutputThatAKilledOneHadSetAsideComesBack) {
  folder_.Write(".out.old-abc_7_5/earlier", "whole");
  EXPECT_EQ(Refusal(), "");
  EXPECT_EQ(ReadSmallFile(target_ / "earlier"), "whole");
}

TEST_F(Writers, TheRanksOfOneJobShareAnOutput) {
  const Child rank(HalfWriter({"a", 1}));
  ASSERT_TRUE(rank.AwaitRest());
  EXPECT_EQ(Refusal({"a", 2}), "");
  EXPECT_NE(Refusal({"a", 1}), "");
  EXPECT_NE(Refusal({"b", 0}), "");
  EXPECT_NE(Refusal({"b", 1}), "");
  EXPECT_NE(Refusal(), "");
  EXPECT_EQ(Refusal({"a", 0}), "");
}

TEST_F(Writers, OneOnAnotherMachineLivesWhileItRenewsItsClaim) {
  const fs::path claim = ClaimFromAnotherMachine();
  {
    const std::jthread renewer([&](const std::stop_token& stop) {
      for (; !stop.stop_requested(); usleep(50'000))
        fs::last_write_time(claim, fs::file_time_type::clock::now());
    });
    EXPECT_THAT(Refusal(), HasSubstr("already writing"));
  }
  EXPECT_EQ(Refusal(), "");
  EXPECT_THAT(Names(), IsEmpty());
}

TEST_F(Writers, AClaimIsRenewed) {
  const WriteClaim claim(target_);
  const fs::path file = SidecarsAround(target_).at(0).path;
  const auto past = fs::last_write_time(file) - std::chrono::hours(1);
  fs::last_write_time(file, past);
  for (int i = 0; i < 600 && fs::last_write_time(file) == past; ++i) usleep(100'000);
  EXPECT_GT(fs::last_write_time(file), past);
}

TEST_F(Writers, OneWhoseClaimHasLapsedPublishesNothing) {
  const WriteClaim claim(target_);
  fs::remove(SidecarsAround(target_).at(0).path);
  const auto write = [](const fs::path& draft) { WriteFile(draft, "late"); };
  EXPECT_THAT(ErrorOf([&] { claim.Publish(IfExists::kReplace, write); }), HasSubstr("took over"));
  EXPECT_THAT(Names(), IsEmpty());
}

TEST_F(Writers, AFileThatAppearsMeanwhileIsNotReplaced) {
  const auto write = [&](const fs::path& draft) {
    WriteFile(draft, "ours");
    WriteFile(target_, "theirs");
  };
  EXPECT_THAT(ErrorOf([&] { Publish(target_, IfExists::kRefuse, write); }), HasSubstr("exists"));
  EXPECT_EQ(ReadSmallFile(target_), "theirs");
}

TEST_F(Writers, TakeTheLongestNameAndLeaveNoEmptyFolders) {
  const fs::path target = folder_.Path() / "a/b" / std::string(255, 'x');
  { const WriteClaim unused(target); }
  EXPECT_THAT(Names(), IsEmpty());
  WriteClaim(target).Publish(IfExists::kRefuse, [](auto& draft) { WriteFile(draft, "whole"); });
  EXPECT_EQ(ReadSmallFile(target), "whole");
}

}  // namespace
}  // namespace ridge::test
