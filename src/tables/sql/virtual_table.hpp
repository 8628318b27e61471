#pragma once

#include "tables/sql/scan.hpp"

namespace ridge::sql {

// Makes `source` a table of the database. Both references must outlive the connection.
void AddVirtualTable(const Connection& connection, const Source& source, Shared& shared);

}  // namespace ridge::sql
