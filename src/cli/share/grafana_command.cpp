#include <re2/re2.h>

#include "base/error.hpp"
#include "base/file.hpp"
#include "base/terminal.hpp"
#include "base/write_claim.hpp"
#include "cli/command.hpp"
#include "metrics/catalog_files.hpp"
#include "server/access.hpp"
#include "view/grafana/deployment.hpp"

namespace ridge {
namespace fs = std::filesystem;
namespace {

constexpr std::string_view kComposeName = "compose.yaml";
constexpr std::string_view kImageName = "image";

// The address of `ridge serve`, as Grafana reaches it.
struct ServerUrl {
  std::string whole;  // Without a slash at its end.
  std::string host;
  std::string port;
};

// It goes into YAML and into a command, so it may hold nothing that either would interpret.
ServerUrl ParseUrl(const std::string& text) {
  ServerUrl url;
  const RE2 pattern(R"((https?://([\w.-]+|\[[[:xdigit:]:]+\])(?::(\d{1,5}))?(?:/[\w.~-]+)*)/?)");
  if (!RE2::FullMatch(text, pattern, &url.whole, &url.host, &url.port)) {
    throw UsageError("--url takes an address like http://HOST:8050, without a token or password");
  }
  if (url.host.starts_with('[')) url.host = url.host.substr(1, url.host.size() - 2);
  return url;
}

// A portable build finds its libraries from its own place, so they keep the layout of a prefix.
void CopyThisProgram(const fs::path& prefix) {
  const fs::path program = "/proc/self/exe";
  const fs::path bundled = "lib/ridge/bundled";
  fs::create_directories(prefix / "bin");
  fs::copy_file(program, prefix / "bin/ridge");
  const fs::path libraries = fs::read_symlink(program).parent_path() / ".." / bundled;
  if (!fs::exists(libraries)) return;
  fs::create_directories(prefix / bundled);
  for (const fs::path& library : fs::directory_iterator(libraries))
    fs::copy_file(library, prefix / bundled / library.filename());
}

// The context in which Compose builds Ridge's image: this very program, and the user's panels.
void WriteImage(const fs::path& folder, const fs::path& config_dir) {
  fs::create_directories(folder / "catalog");
  WriteFile(folder / "Dockerfile", grafana::DeployFile("image/Dockerfile"));
  CopyThisProgram(folder);
  if (config_dir.empty()) {
    return WriteFile(folder / "catalog/none.toml",
                     "# ridge grafana --config-dir fills this folder.\n");
  }
  // The numbers keep the order in which one file's definitions replace another's.
  int number = 0;
  for (const fs::path file : TomlFilesIn(config_dir)) {
    fs::copy_file(file,
                  folder / "catalog" / Format("{:04}-{}", ++number, file.filename().string()));
  }
}

class GrafanaCommand : public Command {
 public:
  void Declare(Options& options) override {
    options.Text("-o,--output", folder_, "DIR", "The folder for the files");
    options.Text("--url", url_, "URL",
                 "Where your own Grafana reaches ridge serve. Without it, a Compose file starts "
                 "both, and MongoDB");
    options.Flag("--overwrite", overwrite_,
                 "Replace files written earlier; others, like .env, stay");
  }

  int Run(const Invocation& invocation) override {
    if (folder_.empty()) throw UsageError("say where to write with -o DIR");
    const bool with_compose = url_.empty();
    const ServerUrl url = ParseUrl(with_compose ? std::string(grafana::kComposeUrl) : url_);
    std::vector<grafana::File> files = grafana::ProvisioningFiles(invocation.catalog, url.whole);
    if (with_compose)
      files.push_back({kComposeName, std::string(grafana::DeployFile(kComposeName))});

    const WriteClaim claim(fs::path(folder_) / "provisioning");  // For all of them.
    for (const grafana::File& file : files) CheckFree(file.path);
    if (with_compose) CheckImageFree(invocation.config_dir);
    for (const grafana::File& file : files) {
      Publish(folder_ / file.path, IfExists::kReplace,
              [&](const fs::path& path) { WriteFile(path, file.contents); });
    }
    if (with_compose) {
      Publish(fs::path(folder_) / kImageName, IfExists::kReplace,
              [&](const fs::path& path) { WriteImage(path, invocation.config_dir); });
    }
    if (!invocation.quiet)
      PrintDiagnostic(with_compose ? ComposeSteps() : OwnSteps(url, invocation));
    return 0;
  }

 private:
  void CheckFree(const fs::path& name) const {
    const fs::path path = folder_ / name;
    if (!overwrite_ && fs::exists(path)) {
      throw Error("{} already exists; choose another folder or pass --overwrite", path.string());
    }
  }

  // That folder is replaced whole, so it must be Ridge's own, and not what it is made from.
  void CheckImageFree(const fs::path& config_dir) const {
    CheckFree(kImageName);
    const fs::path image = fs::path(folder_) / kImageName;
    if (fs::exists(image) && !(fs::exists(image / "Dockerfile") && fs::exists(image / "catalog"))) {
      throw Error("{} holds other files; choose another folder", image.string());
    }
    if (!config_dir.empty() && (IsInside(config_dir, image) || IsInside(image, config_dir))) {
      throw Error("--config-dir overlaps {}, which this would replace; keep the two apart",
                  image.string());
    }
  }

  [[nodiscard]] std::string ComposeSteps() const {
    return Format(
        R"text(Wrote dashboards and a Compose file to {}. There, make the passwords once and start:
  (umask 077; set -C; for name in RIDGE_TOKEN {{MONGO_ADMIN,MONGO_READER,GRAFANA_ADMIN}}_PASSWORD
   do echo "$name=$(openssl rand -hex 16)"; done > .env)
  docker compose up --detach --build
Grafana is then on http://localhost:14000. For a Grafana that you already have, pass --url.
)text",
        folder_);
  }

  [[nodiscard]] std::string OwnSteps(const ServerUrl& url, const Invocation& invocation) const {
    std::string options = url.port.empty() ? "" : " --port " + url.port;
    if (!IsLoopback(url.host)) options += " --address IP --allowed-host " + url.host;
    if (!invocation.config_dir.empty()) options += " --config-dir " + invocation.config_dir;
    return Format(R"(Wrote dashboards and their data source to {}. Next:
  1. Make a token: (umask 077; openssl rand -hex 16 > token)
  2. Run: ridge serve WORKLOADS --token-file token{}
  3. Copy provisioning/ into /etc/grafana/, install the plugin yesoreyeram-infinity-datasource,
     and restart Grafana with the token in its environment as RIDGE_TOKEN.
)",
                  folder_, options);
  }

  std::string folder_;
  std::string url_;
  bool overwrite_ = false;
};

}  // namespace

std::unique_ptr<Command> MakeGrafanaCommand() { return std::make_unique<GrafanaCommand>(); }

}  // namespace ridge
