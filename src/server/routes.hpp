#pragma once

#include "server/library.hpp"
#include "server/router.hpp"
#include "tables/declaration/type.hpp"

// docs/api.md describes every route.
namespace ridge {

// Each is defined in the file of its name, and called by AllRoutes.
void AddGrafanaMetricRoutes(Router& router, Library& library);
void AddGrafanaRoutes(Router& router, Library& library);
void AddHistoryRoutes(Router& router, Library& library);
void AddPageRoutes(Router& router, Library& library);
void AddReportRoutes(Router& router, Library& library);
void AddTimelineRoutes(Router& router, Library& library);

Router AllRoutes(Library& library);

// Of the answers that the page reads beside its own documents.
tables::Record SummaryShape();
tables::Record VisitShape();

}  // namespace ridge
