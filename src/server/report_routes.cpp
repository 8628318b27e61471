#include "base/json_writer.hpp"
#include "server/routes.hpp"
#include "view/files/json_report.hpp"

namespace ridge {
namespace {

std::string WorkloadsJson(WorkloadSource& source) {
  JsonWriter json;
  json.Objects(source.List(), [&](const WorkloadEntry& entry) {
    json.Member("id", entry.id);
    json.Member("saved_at", entry.saved_at);
  });
  return json.Take();
}

}  // namespace

void AddReportRoutes(Router& router, Library& library) {
  router.Add("/api/workloads", {},
             [&](const Query&) { return Response{WorkloadsJson(library.Source())}; });
  router.Add("/api/report", ReportParameters(), [&](const Query& query) {
    return Response{JsonReport(*library.ReportFor(ParseReportQuery(query)))};
  });
}

}  // namespace ridge
