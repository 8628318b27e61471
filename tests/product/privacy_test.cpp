// Made-up secrets in a program's arguments and environment, and in other tools' recordings.
// tests/team does the same for the database.
#include "base/file.hpp"
#include "base/host_name.hpp"
#include "base/text.hpp"
#include "collectors/rocm/scripted_rocm_machine.hpp"
#include "support/private_text.hpp"

namespace ridge::test {
namespace {
namespace fs = std::filesystem;
using testing::Contains;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::SizeIs;

// `reports WORKLOAD FOLDER OPTION...` writes all that can be made of it. A trace has no counters to
// export or merge, and some recordings have too few launches for `check` to judge.
constexpr std::string_view kReports = R"(
  reports() {
    local w=$1 out=$2; shift 2; mkdir -p $out
    for format in txt csv json db html; do
      ridge analyze -p $w --all --output-format $format --output-directory $out --output-name r "$@"
    done
    # The page's data, with gzip's header in place of zlib's.
    { printf '\x1f\x8b\x08\0\0\0\0\0\0\0'
      grep -oP 'octet-stream">\K[^<]+' $out/r.html | base64 -d | tail -c +3 | head -c -4; } >$out/page.gz
    ridge analyze -p $w "$@" >$out/summary
    ridge check -p $w -p $w --output-format json --output-name - "$@" >$out/check || [[ $? == 1 ]]
    for format in perfetto chrome dispatches rocprof-compute; do
      ridge export -p $w --format $format -o $out/$format "$@"
    done
    ridge merge $w $w -o $out/merged "$@"
  }
  set -e
)";

class PrivateText : public ScriptedRocmMachine {
 protected:
  // The script has the secrets in "${secrets[@]}".
  void Run(const std::string& script) {
    folder_.Write("secrets", Join(PrivateArguments(), std::string(1, '\0')));
    last_ = Shell(Format("mapfile -d '' secrets <secrets\n{}{}", kReports, script));
    ASSERT_EQ(last_.status, 0) << last_.err;
  }

  [[nodiscard]] std::vector<std::string> In(const std::string& name) const {
    return PrivateTextIn(AllBytesOf(Path(name)));
  }

  [[nodiscard]] std::string Stored(const std::string& workload, std::string_view property) const {
    const Device device =
        ImportWorkload(Path(workload), {.privacy = Privacy::kWithPrivate}).devices[0];
    return device.Find(property) ? *device.Find(property) : "absent";
  }
};

constexpr std::string_view kProgram =
    R"(env TOKEN=swordfish sh -c 'exec scripted_hip_program launch=k,30 #letmein' "${secrets[@]}")";

TEST_F(PrivateText, IsNotStoredByDefault) {
  Run(Format(R"(
    export UNREMARKABLE=opensesame
    mkdir out && cd out
    ridge profile --no-roof -d profiled -- {0} >log 2>&1
    ridge profile --no-roof -d profiled --resume -- {0} >>log 2>&1
    ridge trace --output-directory traced -- {0} >>log 2>&1
    reports profiled of-profile --with-private
    reports traced of-trace --with-private)",
             kProgram));
  EXPECT_THAT(In("out"), IsEmpty());
  EXPECT_THAT(AllBytesOf(Path("out/of-profile/r.json")), HasSubstr("env *** *** -c *** ***"));
  EXPECT_EQ(Stored("out/profiled", "hostname"), "absent");
}

TEST_F(PrivateText, IsStoredAndShownOnlyOnRequest) {
  Run(Format(R"(
    ridge profile --no-roof -d profiled --with-private -- {0}
    ridge trace --output-directory traced --with-private -- {0}
    for w in profiled traced; do reports $w shared/$w; reports $w whole/$w --with-private; done)",
             kProgram));
  EXPECT_THAT(In("shared"), IsEmpty());
  for (const std::string workload : {"profiled", "traced"}) {
    EXPECT_EQ(Stored(workload, "hostname"), HostName());
    for (const char* report : {"r.txt", "r.json", "r.db", "page.gz", "rocprof-compute", "merged"})
      EXPECT_THAT(In(Format("whole/{}/{}", workload, report)), SizeIs(SecretCount())) << report;
  }
}

TEST_F(PrivateText, IsInSummariesAndInTracesWithoutKernelsOnRequest) {
  Run(R"(ridge trace -p idle --with-private -- sh -c 'sleep 0.1' letmein
         ridge trace -p busy --with-private -- sh -c 'exec scripted_hip_program launch=k,30' letmein)");
  for (const std::string report :
       {"analyze -p idle", "analyze -p idle --all", "analyze -p busy", "check -p busy -p busy",
        "analyze -p idle --output-format json --output-name -",
        "check -p busy -p busy --output-format md --output-name -"}) {
    EXPECT_THAT(Shell(Format("ridge {} --with-private", report)).out, HasSubstr("letmein"))
        << report;
    EXPECT_THAT(Shell("ridge " + report).out, Not(HasSubstr("letmein"))) << report;
  }
}

TEST_F(PrivateText, LeavesWhatIsPlainlyHarmless) {
  folder_.Write("home/ann/train.py", "");
  Run(R"(ridge profile --no-roof -d w -- $(which sh) -c 'exec scripted_hip_program launch=k,30' \
         home/ann/train.py home/ann home/ann/gone.py --config=home/ann/train.py --fp16 -v - -- \
         --batch-size 64 --lr=3e-4 0.001 -1 4096 50000 ann:123 node7:22 4821 0451 -p4821 --name=ann)");
  EXPECT_EQ(Stored("w", "command"),
            "sh -c *** train.py *** *** --config=train.py --fp16 -v - -- --batch-size 64 "
            "--lr=3e-4 0.001 -1 4096 50000 *** *** *** *** *** --name=***");
}

TEST_F(PrivateText, IsNotStoredAsTheNameOfATracedProcess) {
  Run(R"(ridge trace --output-directory w -- \
         bash -c 'exec -a "serve --key letmein" scripted_hip_program launch=k,30')");
  EXPECT_THAT(In("w"), IsEmpty());
  EXPECT_THAT(AllBytesOf(Path("w")), HasSubstr("serve"));
}

TEST_F(PrivateText, IsInTheCommandToResumeOnlyOnATerminal) {
  folder_.Write("two", "TA_A TA_B\nTA_C");
  folder_.Write("job", R"(ridge profile --no-roof --counters two -- \
    sh -c 'exec scripted_hip_program knows=GRBM_GUI_ACTIVE,TA_A,TA_B,TA_C launch=k' \
    letmein mongodb://opensesame --steps 5)");
  Run("bash job 2>log; script -qec 'bash job </dev/null' terminal >/dev/null");
  EXPECT_THAT(ReadSmallFile(Path("log")),
              HasSubstr("--resume -- sh -c '***' '***' '***' --steps 5"));
  EXPECT_THAT(ReadSmallFile(Path("terminal")),
              HasSubstr("launch=k' letmein mongodb://opensesame --steps 5"));
}

TEST_F(PrivateText, OfOtherToolsAndEarlierVersionsIsInNoReport) {
  for (const std::string& name : WritePrivateRecordings(Path("in"))) {
    ASSERT_THAT(In("in/" + name), Not(IsEmpty())) << name;
    Run(Format("reports in/{0} shared/{0}", name));
    EXPECT_THAT(In("shared/" + name), IsEmpty()) << name;
  }
  Run(R"(for w in compute profile torch perfetto json rocpd trace; do
           reports in/$w whole/$w --with-private; done
         reports in/torch/* named/torch; reports in/json/* named/json)");
  folder_.Write(Format("jax/2026_01_01_00_00_00/{}.trace.json", kPrivateHost),
                ReadSmallFile(SourcePath("tests/fixtures/formats/chrome/step.json")));
  Run(R"(reports jax/*/* named/jax
         for side in before after; do mkdir $side; cp -r in/json $side; done
         ridge analyze -p before/json -p after/json --output-format json --output-name named/pair)");
  EXPECT_THAT(In("named"), IsEmpty());
  for (const char* report : {"compute/r.json", "compute/check", "profile/r.txt", "torch/chrome"})
    EXPECT_THAT(In(Format("whole/{}", report)), SizeIs(SecretCount() + 1)) << report;
  for (const char* report : {"perfetto/chrome", "json/perfetto", "rocpd/chrome", "trace/page.gz"})
    EXPECT_THAT(In(Format("whole/{}", report)), Contains("swordfish")) << report;
}

TEST_F(PrivateText, IsNotTakenFromAFolderThatIsCalledAsANodeIs) {
  for (const auto& [folder, name] : {std::pair<std::string, std::string>("dgx-07", "HOST"),
                                     {"node7.lab.example", "HOST"},
                                     {"run-12", "run-12"},
                                     {"before", "before"}}) {
    folder_.Write(folder + "/41_kernel_trace.csv",
                  "Kind,Agent_Id,Dispatch_Id,Kernel_Name,Start_Timestamp,End_Timestamp\n"
                  "KERNEL_DISPATCH,1,1,k,1000,2000\n");
    EXPECT_EQ(ImportWorkload(Path(folder)).name, name);
    EXPECT_EQ(ImportWorkload(Path(folder), {.privacy = Privacy::kWithPrivate}).name, folder);
  }
}

TEST_F(PrivateText, IsServedOnlyOnRequest) {
  WritePrivateRecordings(Path("in"));
  Run(R"(
    ask() {
      local out=$1; shift
      exec 3< <(exec ridge serve in/$w --port 0 "$@" 2>&1); local server=$!
      until [[ ${line:-} =~ 127.0.0.1:([0-9]+)/.token=([0-9a-f]+) ]]; do read -r line <&3; done
      line=
      get() {
        exec 4<>/dev/tcp/127.0.0.1/${BASH_REMATCH[1]}
        printf 'GET /api/%s HTTP/1.0\r\nHost: localhost\r\nAuthorization: Bearer %s\r\n\r\n' \
          "$1" ${BASH_REMATCH[2]} >&4
        cat <&4
      }
      id=$(get workloads | tee -a $out | grep -oP '"id": ?"\K[^"]+')
      for route in report page/overview timeline/tracks grafana/system; do
        get "$route?workload=$id" >>$out
      done
      kill $server
    }
    for w in compute trace torch; do ask shared; ask whole-$w --with-private; done)");
  EXPECT_THAT(In("shared"), IsEmpty());
  EXPECT_THAT(ReadSmallFile(Path("shared")), Not(HasSubstr("HTTP/1.0 4")));
  EXPECT_THAT(In("whole-compute"), SizeIs(SecretCount() + 1));
  EXPECT_THAT(In("whole-trace"), SizeIs(SecretCount()));
}

}  // namespace
}  // namespace ridge::test
