// Logging in, other kinds of server, and imports that are killed or race.
#include <chrono>
#include <csignal>
#include <list>

#include <pty.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.hpp"
#include "team/store_test.hpp"

namespace ridge::test {
namespace {

namespace fs = std::filesystem;
using mongo::Document;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using testing::UnorderedElementsAre;

// Has the server do something to Ridge's writes, from the one after the first `skipped` on.
class FailPoint {
 public:
  static constexpr const char* kHangUp = R"("closeConnection": true)";
  static constexpr const char* kStall = R"("blockConnection": true, "blockTimeMS": 1500)";

  FailPoint(const Mongod& server, int skipped, std::string_view action,
            std::string_view commands =
                R"("createIndexes", "insert", "update", "drop", "renameCollection")")
      : server_(server) {
    hits_before_ = Set(Format(R"({{"skip": {}}}, "data": {{"appName": "ridge", {},
                                  "failCommands": [{}]}})",
                              skipped, action, commands));
  }
  ~FailPoint() { Set(R"("off")"); }
  FailPoint(const FailPoint&) = delete;
  FailPoint& operator=(const FailPoint&) = delete;

  void WaitUntilHit() const {
    server_.Connect().Run("admin", Document()
                                       .Text("waitForFailPoint", "failCommand")
                                       .Integer("timesEntered", hits_before_ + 1)
                                       .Integer("maxTimeMS", 60'000));
  }

 private:
  int64_t Set(std::string_view mode) const {
    const Document command =
        Document::Parse(Format(R"({{"configureFailPoint": "failCommand", "mode": {}}})", mode));
    return server_.Connect().Run("admin", command).View()["count"].integer;
  }

  const Mongod& server_;
  int64_t hits_before_ = 0;
};

// Raw files and one table have been written by then, and nothing is committed.
constexpr int kInsertsToHalfway = 3;

auto IsTidy() {
  return UnorderedElementsAre("SQ_INST_LEVEL_VMEM", "pmc_perf", "sysinfo", "timestamps",
                              "ridge.chunks", "ridge.files");
}

// Runs a command on a terminal, types `answer` at its first prompt, and returns all that it showed.
std::string OnTerminal(const Words& command, const std::string& answer) {
  int terminal = -1;
  const pid_t child = forkpty(&terminal, nullptr, nullptr, nullptr);
  if (child == 0) Become(command);
  std::string shown;
  bool has_answered = false;
  for (char c = 0; read(terminal, &c, 1) == 1;) {
    shown += c;
    if (!has_answered && shown.ends_with(": "))
      has_answered = write(terminal, answer.data(), answer.size()) > 0;
  }
  waitpid(child, nullptr, 0);
  close(terminal);
  return shown;
}

TEST_F(Store, TheOldCommandLinesWorkUnchanged) {
  Socket other_localhost;
  if (!other_localhost.Hold(mongo::kDefaultPort, true))
    GTEST_SKIP() << "another server has port " << mongo::kDefaultPort;
  std::optional<Mongod> server;
  try {
    server.emplace(Mongod::Kind::kStandalone, mongo::kDefaultPort);
  } catch (const Error& error) {
    ASSERT_THAT(error.what(), HasSubstr("Address already in use"));
    GTEST_SKIP() << "another server has port " << mongo::kDefaultPort;
  }
  const Mi200 folder;
  folder.Replace("sysinfo.csv", "synthetic,", "vcopy,");
  folder.Replace("sysinfo.csv", "MI200", "mi200");
  fs::create_directories(scratch_.Path() / "workloads/vcopy");
  fs::copy(folder.Path(), scratch_.Path() / "workloads/vcopy/mi200", fs::copy_options::recursive);
  const auto typed = [&](std::string_view line) {
    const std::string script =
        Format("unset RIDGE_DATABASE_PASSWORD; cd \"$0\"; PATH=\"$1\"; {}", line);
    return OnTerminal({"sh", "-c", script, scratch_.Path(), BuildPath("")},
                      Format("{}\n", Mongod::kPassword));
  };

  const std::string shown = typed(
      "rocprof-compute database --import -H localhost -u temp -t asw -w workloads/vcopy/mi200/");
  EXPECT_THAT(shown, AllOf(HasSubstr("Password of temp: "), Not(HasSubstr(Mongod::kPassword)),
                           HasSubstr("####] 100%"), HasSubstr("Imported")));
  EXPECT_EQ(server->Connect().Count({"rocprofiler-compute_asw_vcopy_mi200", "pmc_perf"}), 3);
  EXPECT_THAT(typed("rocprof-compute database --remove -H localhost -u temp "
                    "-w rocprofiler-compute_asw_vcopy_mi200"),
              HasSubstr("Removed"));
  EXPECT_EQ(server->Connect().Count({"workload_names", "names"}), 0);
}

TEST_F(Store, AWrongHostPasswordOrPermissionGivesOneMessageQuickly) {
  Server().Connect().Run("admin", Document::Parse(R"({"createUser": "reader", "pwd": "rd-secret",
                                                      "roles": ["readAnyDatabase"]})"));
  Socket closed, silent;
  ASSERT_TRUE(closed.Hold(0) && silent.Hold(0));
  silent.Listen();
  const Mi200 folder;
  const auto at = [](int port, Words login) {
    login.insert(login.end(), {"-H", "127.0.0.1", "-P", std::to_string(port)});
    return login;
  };
  const int port = Server().Port();
  const std::vector<std::pair<Words, std::string>> cases = {
      {at(closed.Port(), {"-u", "temp", "-p", "a-secret"}),
       "cannot reach the database at 127.0.0.1"},
      {at(silent.Port(), {"-u", "temp", "-p", "a-secret"}),
       "cannot reach the database at 127.0.0.1"},
      {at(port, {"-u", "temp", "-p", "a-secret"}), "refused the login of 'temp'"},
      {at(port, {"-u", "reader", "-p", "rd-secret"}), "'reader' lacks permission"},
      {at(port, {}), "needs a login"},
      {{"--uri", Format("mongodb://temp:a-secret@127.0.0.1:{}", port)}, "refused the login"}};
  for (const auto& [login, message] : cases) {
    const auto start = std::chrono::steady_clock::now();
    const Outcome outcome = Import(folder.Path(), login);
    EXPECT_LT(std::chrono::steady_clock::now() - start, std::chrono::seconds(5));
    EXPECT_THAT(outcome, FailsWith(1, message));
    EXPECT_EQ(std::ranges::count(outcome.err, '\n'), 1) << outcome.err;
    EXPECT_THAT(outcome.out + outcome.err, Not(HasSubstr("-secret")));
  }

  ASSERT_THAT(Import(folder.Path()), Says("Imported"));
  const auto as_reader = [&](Words arguments) {
    arguments.insert(arguments.end(), {"--uri", Server().Uri("reader:rd-secret")});
    return Ridge(arguments);
  };
  EXPECT_THAT(as_reader({"database", "--remove", "-w", Database()}),
              FailsWith(1, "lacks permission"));
  EXPECT_EQ(as_reader({"analyze", "-p", Stored()}).status, 0);
  EXPECT_THAT(
      Process({"env", "-i", BuildPath("ridge"), "database", "-l", "--uri", Server().Uri()}).Wait(),
      FailsWith(1, "'temp' needs a password"));
}

TEST_F(Store, MistakesOnTheCommandLineAreNamedAndShowNoPassword) {
  const std::string host = Format("127.0.0.1:{}", Server().Port());
  const std::vector<std::pair<Words, std::string>> cases = {
      {{"database"}, "choose one of"},
      {{"database", "-i", "-r", "-w", "x"}, "choose one of"},
      {{"database", "-i", "-w", "."}, "name the team"},
      {{"database", "-i", "-w", ".", "-t", "fourteen-chars"}, "at most 13"},
      {{"database", "--export", "-w", "x"}, "with -o"},
      {{"database", "-l", "-H", "u:a-secret@" + host}, "-H takes one host"},
      {{"database", "-l", "--uri", "u:a-secret@" + host}, "must start with mongodb://"},
      {{"database", "-l", "--uri", "mongodb://u:a-secret%@" + host}, "malformed"},
      {{"database", "-l", "--uri", "mongodb://u:a@a-secret@" + host}, "%40"},
      {{"database", "-l", "--pasword", "a-secret"}, "--pasword"},
      {{"database", "-l", "-p", "half", "a-secret"}, "belongs to no option"},
      {{"analyze", "mongodb://u:a-secret@" + host}, "mongodb://***"}};
  for (const auto& [arguments, message] : cases) {
    const Outcome outcome = Ridge(arguments);
    EXPECT_THAT(outcome, FailsWith(2, message));
    EXPECT_THAT(outcome.err, Not(HasSubstr("a-secret")));
  }
}

TEST_F(Store, TheDriverKeepsNoFileInSharedMemory) {
  Socket silent;
  ASSERT_TRUE(silent.Hold(0));
  silent.Listen();
  const Process ridge(
      {BuildPath("ridge"), "database", "-l", "-H", Format("127.0.0.1:{}", silent.Port())});
  const fs::path proc = Format("/proc/{}", ridge.Id());
  WaitUntil("the login's thread", [&] {
    return fs::read_symlink(proc / "exe").filename() == "ridge" &&
           std::ranges::distance(fs::directory_iterator(proc / "task")) > 1;
  });
  EXPECT_THAT(ReadSmallFile(proc / "maps"),
              AllOf(HasSubstr("libmongoc"), Not(HasSubstr("/dev/shm"))));
}

TEST_F(Store, PsShowsNoPassword) {
  Socket silent;
  ASSERT_TRUE(silent.Hold(0));
  silent.Listen();
  const std::string host = Format("127.0.0.1:{}", silent.Port());
  for (Words command : {Words{"database", "-l", "-H", host, "-u", "u", "-p", "a-secret"},
                        Words{"database", "-lpa-secret", "-H", host, "-u", "u"},
                        Words{"database", "-l", "-H", host, "-u", "u", "--password=a-secret"},
                        Words{"analyze", "-p", "db:x", "--uri=mongodb://u:a-secret@" + host}}) {
    command.insert(command.begin(), BuildPath("ridge"));
    const Process ridge(command);
    const fs::path proc = Format("/proc/{}", ridge.Id());
    WaitUntil("the driver", [&] {
      return fs::read_symlink(proc / "exe").filename() == "ridge" &&
             ReadSmallFile(proc / "maps").find("libbson") != std::string::npos;
    });
    EXPECT_THAT(ReadSmallFile(proc / "cmdline"),
                AllOf(HasSubstr(command[1]), Not(HasSubstr("secret"))));
  }
}

TEST(Driver, IsLoadedOnlyOnUse) {
  const Outcome outcome = RunProgram({"env", "LD_DEBUG=files", BuildPath("ridge"), "analyze", "-p",
                                      SourcePath("examples/workloads/triad")});
  EXPECT_THAT(outcome.err, AllOf(HasSubstr("libc.so"), Not(HasSubstr("libmongoc"))));

  const TempFolder broken;
  broken.Write("libmongoc-1.0.so.0", "");
  Socket closed;
  ASSERT_TRUE(closed.Hold(0));
  EXPECT_THAT(RunProgram({"env", "LD_LIBRARY_PATH=" + broken.Path().string(), BuildPath("ridge"),
                          "database", "-l", "-H", Format("127.0.0.1:{}", closed.Port())}),
              FailsWith(1, "Install libmongoc"));
}

TEST_F(Store, AnImportThatIsCutOffAtAnyWriteIsAllOrNothing) {
  const Mi200 before, after("SQ_INSTS");
  ASSERT_THAT(Import(before.Path()), Says("Imported"));
  int cut_before_commit = 0;
  for (Outcome outcome; outcome.err.find("is stored, but") == std::string::npos;) {
    EXPECT_EQ(FilesIn(Export()), FilesIn(before.Path())) << outcome.err;
    const FailPoint failure(Server(), cut_before_commit++, FailPoint::kHangUp);
    outcome = Import(after.Path(), {"--overwrite"});
    ASSERT_THAT(outcome, FailsWith(1, "lost the connection"));
  }
  EXPECT_GT(cut_before_commit, 10);
  EXPECT_EQ(FilesIn(Export()), FilesIn(after.Path()));

  EXPECT_THAT(Import(after.Path()), Says("holds this recording already"));
  EXPECT_THAT(Collections(), IsTidy());
  EXPECT_THAT(Column("pmc_perf", "SQ_INSTS"), ElementsAre("30", "900", "0"));
}

TEST_F(Store, AKilledClientLeavesNothingForReadersAndNothingInTheWay) {
  const Mi200 folder;
  fs::create_directory(scratch_.Path() / "tmp");
  Words command = Server().Ridge(ImportArguments(folder.Path()));
  command.insert(command.begin() + 1, "TMPDIR=" + (scratch_.Path() / "tmp").string());
  folder.Replace("sysinfo.csv", "app,", "app --token,");  // So that it needs a temporary file.
  {
    const FailPoint stall(Server(), kInsertsToHalfway, FailPoint::kStall, R"("insert")");
    Process import(command);
    stall.WaitUntilHit();
    import.Kill();
  }
  EXPECT_THAT(Server().Connect().Collections("rocprofiler-compute_" + team_ + "_synthetic_MI200"),
              Not(testing::IsEmpty()));
  EXPECT_THAT(Ridge({"analyze", "-p", Stored()}), FailsWith(1, "no stored workload"));
  EXPECT_THAT(RunProgram(command), Says("Imported"));
  EXPECT_TRUE(Report(Stored()) == Report(folder.Path()));
  EXPECT_THAT(Column("pmc_perf", "index"), ElementsAre("0", "1", "2"));
  EXPECT_THAT(FilesIn(scratch_.Path() / "tmp"), ElementsAre());
}

TEST_F(Store, AKilledServerKeepsWhatWasCommittedAndNothingElse) {
  const Mi200 first, more("SQ_INSTS");
  ASSERT_THAT(Import(first.Path()), Says("Imported"));
  {
    const FailPoint stall(Server(), kInsertsToHalfway, FailPoint::kStall, R"("insert")");
    Process import(Server().Ridge(ImportArguments(more.Path())));
    stall.WaitUntilHit();
    Server().Kill();
    EXPECT_THAT(import.Wait(), FailsWith(1, "lost the connection"));
    Server().Start();
  }
  EXPECT_TRUE(Report(Stored()) == Report(first.Path()));
  EXPECT_THAT(Column("pmc_perf", "SQ_INSTS"), ElementsAre("absent", "absent", "absent"));
  EXPECT_THAT(Import(more.Path()), Says("from 2 recordings"));
  EXPECT_THAT(Column("pmc_perf", "SQ_INSTS"), ElementsAre("30", "900", "0"));
}

TEST_F(Store, ImportsAtOnceAllArrive) {
  const Words counters = {"SQ_INSTS", "SQ_INSTS_SALU", "SQ_INSTS_VALU", "SQ_INSTS"};
  std::list<Mi200> folders;
  std::list<Process> imports;
  for (const std::string& counter : counters)
    imports.emplace_back(Server().Ridge(ImportArguments(folders.emplace_back(counter).Path())));
  for (Process& import : imports) EXPECT_THAT(import.Wait(), Says("Next: "));
  for (const std::string& counter : counters)
    EXPECT_THAT(Column("pmc_perf", counter), ElementsAre("30", "900", "0"));
  EXPECT_EQ(std::distance(fs::directory_iterator(Export() / "recordings"), {}), 3);
  // Three recordings and their merger.
  EXPECT_EQ(std::ranges::count(Collections(), "ridge.files"), 4);
}

TEST_F(Store, AReaderThatIsOvertakenGetsTheNewWorkloadWhole) {
  const Mi200 before, after("SQ_INSTS");
  ASSERT_THAT(Import(before.Path()), Says("Imported"));
  const fs::path folder = scratch_.Path() / "read";
  std::optional<Process> reader;
  {
    // Past the entry, at the list of files.
    const FailPoint stall(Server(), 1, FailPoint::kStall, R"("find")");
    reader.emplace(Server().Ridge({"database", "--export", "-w", Stored(), "-o", folder}));
    stall.WaitUntilHit();
    kill(reader->Id(), SIGSTOP);
  }
  ASSERT_THAT(Import(after.Path(), {"--overwrite"}), Says("Replaced"));
  kill(reader->Id(), SIGCONT);
  EXPECT_THAT(reader->Wait(), Says("Wrote"));
  EXPECT_EQ(FilesIn(folder), FilesIn(after.Path()));
}

TEST_F(Store, TheRoundTripWorksOnAReplicaSetWithTls) {
  const Mongod set(Mongod::Kind::kReplicaSetWithTls);
  const Mi200 amd;
  for (const fs::path& folder : {SourcePath("examples/workloads/tour"), amd.Path()}) {
    team_ += "x";
    ASSERT_THAT(RunProgram(set.Ridge(ImportArguments(folder))), Says("Imported"));
    EXPECT_TRUE(Report(Stored(), set) == Report(folder, set));
  }
  EXPECT_THAT(RunProgram(set.Ridge(ImportArguments(Mi200("SQ_INSTS").Path()))), Says("Merged"));
  const std::string name = "rocprofiler-compute_" + team_ + "_synthetic_MI200";
  EXPECT_EQ(set.Connect().Count({name, "pmc_perf"}), 3);
  EXPECT_THAT(RunProgram(set.Ridge({"database", "--remove", "-w", name})), Says("Removed"));
  EXPECT_THAT(set.Connect().Collections(name), ElementsAre());
}

}  // namespace
}  // namespace ridge::test
