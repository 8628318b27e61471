#include "server/routes.hpp"

namespace ridge {

Router AllRoutes(Library& library) {
  Router router;
  AddReportRoutes(router, library);
  AddGrafanaRoutes(router, library);
  AddGrafanaMetricRoutes(router, library);
  return router;
}

}  // namespace ridge
