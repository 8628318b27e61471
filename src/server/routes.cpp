#include "server/routes.hpp"

namespace ridge {

Router AllRoutes(Library& library) {
  Router router;
  AddHistoryRoutes(router, library);
  AddPageRoutes(router, library);
  AddReportRoutes(router, library);
  AddGrafanaRoutes(router, library);
  AddGrafanaMetricRoutes(router, library);
  AddTimelineRoutes(router, library);
  return router;
}

}  // namespace ridge
