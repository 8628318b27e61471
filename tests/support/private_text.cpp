#include "support/private_text.hpp"

#include <nlohmann/json.hpp>
#include <protozero/pbf_writer.hpp>
#include <sqlite3.h>

#include "base/error.hpp"
#include "base/file.hpp"
#include "base/text.hpp"
#include "import/input_file.hpp"
#include "record/chunk_file.hpp"
#include "record/codec.hpp"
#include "record/trace.hpp"
#include "support/databases.hpp"
#include "support/imported.hpp"
#include "support/run_ridge.hpp"

namespace ridge::test {
namespace {
namespace fs = std::filesystem;
using nlohmann::json;

struct Secret {
  std::string text;
  std::vector<std::string> arguments;  // With {} in its place.
};

const std::vector<Secret> kSecrets = {
    {"swordfish", {"{}"}},
    {"hunter2pw", {"--password", "{}"}},
    {"Tr0ub4dor", {"--pw={}"}},
    {"letmein", {"-p{}"}},
    {"S3cretGlued", {"-p{}"}},
    {"javapass", {"-Ddb.pass={}"}},
    {"opensesame", {"-u", "alice:{}"}},
    {"jsonvalue", {"--config", R"({"db": {"pw": "{}"}})"}},
    {"jsonglued", {R"(--settings={"k":"{}"})"}},
    {"hydravalue", {"wandb.login={}"}},
    {"envvalue", {"DATABASE={}"}},
    {"signature77", {"https://bucket.example/o?X-Amz-Signature={}"}},
    {"hookpath", {"https://hooks.example/services/T0/{}"}},
    {"urlpassword", {"postgres://bob:{}@db.example/x"}},
    {"headervalue", {"-H", "X-Session: {}"}},
    {"cookievalue", {"--header=Cookie: sid={}"}},
    {"YmFzaWM6cHc", {"-H", "Authorization: Basic {}="}},
    {"dashsecret", {"--key", "-{}"}},
    {"Qx7dashesZ", {"--key", "--{}"}},
    {"hunter2024", {"--key", "--{}"}},
    {"73914628", {"--pin", "{}"}},
    {"90817263", {"--pin={}"}},
    {"4111222233334448", {"{}"}},
    {"55123498", {"pin={}"}},
    {"inshell", {"login --user bob {} && run"}},
    {"connstring", {"Server=db;User Id=sa;Pwd={};"}},
    {"9f86d081884c7d65", {"--id", "{}"}},
    {"slashtail", {"wJalrXUt/K7MDENG/{}"}},
    {"lookslikeafile", {"/no/such/{}.txt"}},
    {"secondline", {"-----BEGIN KEY-----\n{}"}},
    {"carol.private", {"--mail", "{}@example.org"}},
    {"battery staple", {"correct horse {}"}},
};

std::string Replaced(std::string text, std::string_view from, std::string_view to) {
  for (size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size())
    text.replace(at, from.size(), to);
  return text;
}

std::vector<std::string> Command() {
  std::vector<std::string> command = PrivateArguments();
  command.insert(command.begin(), "/opt/train.py");
  return command;
}

std::string Line() { return Replaced(Join(Command(), " "), "\n", " "); }
std::string Host() { return Format("{}.lab.example", kPrivateHost); }
std::string Cell(const std::string& text) { return '"' + Replaced(text, "\"", "\"\"") + '"'; }

void Keep(const Sample& sample, const fs::path& folder) {
  fs::create_directories(folder);
  fs::copy(sample.Path(), folder, fs::copy_options::recursive);
}

void WriteCompute(const fs::path& folder) {
  const Sample sample("synthetic-mi200");
  sample.Replace("sysinfo.csv", "num_xcd", "num_xcd,launcher");
  sample.Replace("sysinfo.csv", "./app --size 1024,node7", Cell(Line()) + ',' + Host());
  sample.Replace("sysinfo.csv", "1638.4,1", "1638.4,1," + Cell("ssh " + Host()));
  sample.Write("profiling_config.yaml", Format("filter_blocks: []\npath: /{}/w\nremaining: {}\n",
                                               Host(), json(Command()).dump()));
  sample.Write("README.md", Format("Ran {} on {}.\n", Line(), kPrivateHost));
  sample.Write("log.txt", Line());
  sample.Write("job.sh", Line());
  sample.Write(".env", Line());
  Keep(sample, folder);
}

void WriteNcu(const fs::path& folder) {
  const Sample sample("formats/ncu-details");
  const std::string table = Replaced(sample.Read("details.csv"), "127.0.0.1", Host());
  sample.Write("details.csv", Line() + '\n' + Replaced(table, R"("app")", Cell(Line())));
  Keep(sample, folder);
}

void WriteNcuTextAndReport(const fs::path& folder) {
  const Sample text("formats/ncu-text");
  text.Write("log.txt", Line() + '\n' + Replaced(text.Read("log.txt"), "node-17", Host()));
  Keep(text, folder / "ncu-text");
  fs::create_directories(folder / "ncu-report");
  RunProgram({"python3", SourcePath("tests/fixtures/formats/ncu-report/write_report.py"),
              folder / "ncu-report/a.ncu-rep", Host(), Line(), "HOME_TOKEN=x"});
}

void WriteTorch(const fs::path& folder) {
  json trace = json::parse(ReadSmallFile(SourcePath("tests/fixtures/formats/chrome/step.json")));
  trace["host_name"] = Host();
  trace["argv"] = Command();
  json& events = trace["traceEvents"];
  const auto name = [&](const char* what, int pid, const char* key, const std::string& text) {
    events.push_back(
        {{"ph", "M"}, {"name", what}, {"pid", pid}, {"tid", pid}, {"args", {{key, text}}}});
  };
  const json slice = {{"ph", "X"}, {"name", "op"}, {"ts", 1712195495505000}, {"dur", 1}};
  int pid = 100;
  for (const std::string& text : {Line(), Format("{} python", kPrivateHost), "bob@" + Host(),
                                  Format("python ({})", kPrivateHost), Host() + ":7"}) {
    name("process_name", ++pid, "name", text);
    name("process_labels", pid, "labels", text);
    name("thread_name", pid, "name", Format("thread {} ({})", pid, text));
    events.emplace_back(slice).update(
        {{"pid", pid}, {"tid", pid}, {"args", {{"note", text}, {"argv", Command()}}}});
    events.emplace_back(slice).update({{"pid", text}, {"tid", text}});
  }
  const std::string file = Format("{}_41.1712195495505010000.pt.trace.json", kPrivateHost);
  fs::create_directories(folder);
  WriteFile(folder / file, trace.dump());
  RunProgram({"gzip", file}, folder);
}

void WritePerfetto(const fs::path& folder) {
  using protozero::pbf_writer;
  std::string bytes;
  pbf_writer trace(bytes);
  {
    pbf_writer packet(trace, 1), track(packet, 60);
    track.add_uint64(1, 1);
    pbf_writer process(track, 3);
    process.add_int32(1, 41);
    for (const std::string& word : Command()) process.add_string(2, word);
    process.add_string(6, Line());
  }
  {
    pbf_writer packet(trace, 1), tree(packet, 2), process(tree, 1);
    process.add_string(3, Line());
  }
  for (const uint64_t type : {1, 2}) {
    pbf_writer packet(trace, 1);
    packet.add_uint64(8, 1000 * type);
    {
      pbf_writer interned(packet, 12), text(interned, 29);
      text.add_uint64(1, 1);
      text.add_string(2, Host());
    }
    pbf_writer event(packet, 11);
    event.add_uint64(9, type);
    event.add_uint64(11, 1);
    event.add_string(22, "kernel_dispatch");
    event.add_string(23, "gemm");
    pbf_writer argument(event, 4);
    argument.add_string(10, "where");
    argument.add_uint64(17, 1);
  }
  fs::create_directories(folder);
  WriteFile(folder / "run.pftrace", bytes);
}

void WriteRocprofv3(const fs::path& folder) {
  const Sample trace("formats/rocprofv3-trace-json");
  const json metadata = {{"pid", 41},
                         {"node", {{"hostname", Host()}}},
                         {"command", Command()},
                         {"config", {{"output_file", Host() + "/41"}}}};
  trace.Replace("41_results.json", R"({"pid": 41})", metadata.dump());
  Keep(trace, folder / "json" / Host());

  for (const char* pass : {"pmc_1", "pmc_2"})
    Keep(Sample("formats/rocprofv3-csv"), folder / "passes" / pass / Host());

  const std::string script =
      Sample("formats/rocpd-trace").Read("41_results.sql") +
      Format(
          "CREATE TABLE rocpd_info_node_01 (hostname, machine_id UNIQUE);"
          "INSERT INTO rocpd_info_node_01 VALUES ('{0}', 'a'), ('{0}', 'b');"
          "CREATE TABLE rocpd_info_process_01 (pid, command, environment, extdata);"
          "INSERT INTO rocpd_info_process_01 VALUES (41, '{1}', 'HOME_TOKEN=1', '{0}');"
          "CREATE TABLE rocpd_info_thread_01 (name);"
          "INSERT INTO rocpd_info_thread_01 VALUES ('{1}');"
          "CREATE VIEW processes AS SELECT * FROM rocpd_info_process_01;",
          Host(), Line());
  fs::create_directories(folder / "rocpd");
  sqlite3* database = nullptr;
  sqlite3_open((folder / "rocpd/41_results.db").c_str(), &database);
  const int result = sqlite3_exec(database, script.c_str(), nullptr, nullptr, nullptr);
  sqlite3_close(database);
  if (result != SQLITE_OK) throw Error("cannot make the rocpd file");
}

void WriteTracers(const fs::path& folder) {
  MakeSampleDatabase(
      folder / Format("nsys/report_{}.sqlite", kPrivateHost), "nsys/report.sql",
      Format(R"(UPDATE TARGET_INFO_SYSTEM_ENV SET value = 'HOME_TOKEN=swordfish;PMI_RANK=2'
                  WHERE name = 'DeviceEnvironment';
                INSERT INTO TARGET_INFO_SYSTEM_ENV VALUES ('Hostname', '{0}');
                INSERT INTO META_DATA_CAPTURE VALUES ('PROCESS_0:COMMAND', '/opt/train.py'),
                  ('PROCESS_0:ARGUMENT_0', '{1}'), ('DEVICE_DISPLAY_NAME', '{0}'),
                  ('PROCESS_0:ENVIRONMENT_VARIABLE', 'HOME_TOKEN="swordfish"');
                UPDATE PROCESSES SET name = '{1}';
                UPDATE StringIds SET value = '/home/hunter2pw/app' WHERE id = 40;
                INSERT INTO StringIds VALUES (90, 'Its output: HOME_TOKEN'), (91, '{1}');
                INSERT INTO ThreadNames VALUES (91, 1, 281478332154056);
                INSERT INTO DIAGNOSTIC_EVENT VALUES (2, 'Events were lost on {0}. {1}', 0);
                UPDATE NVTX_EVENTS SET jsonText = '{1}';
                CREATE TABLE OF_A_LATER_VERSION AS SELECT '{1}' a, CAST('{0}' AS BLOB) b)",
             Host(), Line()));
  MakeSampleDatabase(folder / "rpd/trace.rpd", "rpd/trace.sql",
                     Format(R"(UPDATE rocpd_string SET string = replace(string, 'ann', 'hunter2pw');
                               UPDATE rocpd_string SET string = '{1}' WHERE id = 22;
                               INSERT INTO rocpd_metadata VALUES (2, 'host', '{0}'))",
                            Host(), Line()));
}

void AppendChunk(const fs::path& file, const std::string& payload) {
  const std::string before = ReadSmallFile(file);
  fs::remove(file);
  record::ChunkWriter(file).Append(payload);
  WriteFile(file, before + ReadSmallFile(file));
}

// As Ridge stored them before it had the lists.
void WriteRidge(const fs::path& folder) {
  fs::copy(SourcePath("examples/workloads/triad"), folder / "profile", fs::copy_options::recursive);
  AppendChunk(
      folder / "profile/rank-0/run-0/run.rec",
      record::Encode(record::Run{.properties = {{"command", Line()}, {"hostname", Host()}}}));
  fs::copy(SourcePath("examples/workloads/pipeline"), folder / "trace",
           fs::copy_options::recursive);
  AppendChunk(folder / "trace/rank-0/run-0/trace.rec",
              record::Encode(record::TraceDefinitions{.renamed_processes = {{0, Line()}}}));
}

}  // namespace

const std::vector<std::string>& PrivateArguments() {
  static const std::vector<std::string> kArguments = [] {
    std::vector<std::string> arguments;
    for (const auto& [text, forms] : kSecrets) {
      for (const std::string& form : forms) arguments.push_back(Replaced(form, "{}", text));
    }
    return arguments;
  }();
  return kArguments;
}

size_t SecretCount() { return kSecrets.size(); }

std::vector<std::string> PrivateTextIn(std::string_view text) {
  std::vector<std::string> found;
  for (const Secret& secret : kSecrets) {
    if (text.find(secret.text) != std::string_view::npos) found.push_back(secret.text);
  }
  if (text.find(kPrivateHost) != std::string_view::npos) found.emplace_back(kPrivateHost);
  return found;
}

std::string AllBytesOf(const fs::path& path) {
  std::string bytes = path.filename();
  if (fs::is_directory(path)) {
    for (const fs::path& entry : fs::directory_iterator(path)) bytes += AllBytesOf(entry);
    return bytes;
  }
  if (path.extension() == ".rec")
    record::ReadChunks(path, [&](std::string_view payload) { bytes += payload; });
  return bytes + (path.extension() == ".gz" ? ReadFirstBytes(path, 1 << 24) : ReadSmallFile(path));
}

std::vector<std::string> WritePrivateRecordings(const fs::path& folder) {
  WriteCompute(folder / "compute");
  WriteNcu(folder / "ncu");
  WriteNcuTextAndReport(folder);
  WriteTorch(folder / "torch");
  WritePerfetto(folder / "perfetto");
  WriteRocprofv3(folder);
  WriteTracers(folder);
  WriteRidge(folder);
  return {"compute", "ncu",   "ncu-text", "ncu-report", "torch",   "perfetto", "json",
          "passes",  "rocpd", "nsys",     "rpd",        "profile", "trace"};
}

}  // namespace ridge::test
