#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "store/workload/workload.hpp"

// Other tools put the host's name into those of files, folders and processes. It can be told from
// other words only where the recording says what it is. Each list has names in full, and then
// without their domain.
namespace ridge {

void AddHost(std::string_view host, std::vector<std::string>& hosts);

// rocprofv3 names its files by the process, and their folder by the host unless it is told
// otherwise.
bool MayBeInFolderOfHost(const std::filesystem::path& file);

// Those in the metadata of a JSON or rocpd file, and in the name that torch.profiler or JAX gave
// it. Also the folder of rocprofv3's files, given by itself or by one, if it has a node's name.
void AddHostsNamedBy(const std::filesystem::path& file, std::vector<std::string>& hosts);

// Those of its devices and of the file that it was read from, and this machine.
std::vector<std::string> HostsOf(const Workload& workload);

}  // namespace ridge
