#include "import/amd/launch_columns.hpp"

#include <algorithm>
#include <string>

#include "base/text.hpp"

namespace ridge {
namespace {

std::array<size_t, 3> FindExtent(const CsvHeader& header, const std::string& key,
                                 std::string_view old_key) {
  const size_t total = header.Find({key, old_key});
  if (total != kNoColumn) return {total, kNoColumn, kNoColumn};
  return {header.Find({key + "x"}), header.Find({key + "y"}), header.Find({key + "z"})};
}

std::array<double, 3> ReadExtent(const CsvRow& row, const std::array<size_t, 3>& columns) {
  if (columns[1] == kNoColumn) return {row.Number(columns[0]), 1, 1};
  return {row.Number(columns[0]), row.Number(columns[1]), row.Number(columns[2])};
}

}  // namespace

int32_t ReadAgent(const CsvRow& row, size_t column) {
  std::optional<int64_t> id = row.Integer(column);
  if (const std::string_view cell = row.Bare(column); !id)
    id = ParseInteger(cell.substr(cell.rfind(' ') + 1));
  return static_cast<int32_t>(id.value_or(0));
}

LaunchColumns::LaunchColumns(const CsvHeader& header)
    : id_(header.Find({"dispatchid", "index"})),
      kernel_(header.Find({"kernelname"})),
      gpu_(header.Find({"gpuid", "agentid"})),
      queue_(header.Find({"queueid", "streamid"})),
      process_(header.Find({"processid"})),
      thread_(header.Find({"threadid"})),
      correlation_(header.Find({"correlationid"})),
      start_(header.Find({"starttimestamp", "beginns"})),
      end_(header.Find({"endtimestamp", "endns"})),
      lds_(header.Find({"ldsperworkgroup", "ldsblocksize", "groupsegmentsize", "lds"})),
      scratch_(header.Find({"scratchperworkitem", "scratchsize", "privatesegmentsize", "scr"})),
      vgprs_(header.Find({"archvgpr", "vgprcount", "vgpr"})),
      agprs_(header.Find({"accumvgpr", "accumvgprcount"})),
      sgprs_(header.Find({"sgpr", "sgprcount"})),
      grid_(FindExtent(header, "gridsize", "grd")),
      workgroup_(FindExtent(header, "workgroupsize", "wgr")) {
  // The first releases of rocprofv3 did not number dispatches.
  if (id_ == kNoColumn) id_ = correlation_;
}

LaunchColumns FindLaunchColumns(const CsvFile& file) {
  const LaunchColumns columns(file.Header());
  if (!columns.Found()) {
    throw NoTableError("{} has no Dispatch_ID column, or neither Grid_Size nor End_Timestamp",
                       file.Path().string());
  }
  return columns;
}

bool LaunchColumns::Found() const {
  return id_ != kNoColumn && (grid_[0] != kNoColumn || end_ != kNoColumn);
}

bool LaunchColumns::Contains(size_t column) const {
  const std::array columns = {id_,          kernel_,       gpu_,          process_,     thread_,
                              correlation_, start_,        end_,          lds_,         scratch_,
                              vgprs_,       agprs_,        sgprs_,        grid_[0],     grid_[1],
                              grid_[2],     workgroup_[0], workgroup_[1], workgroup_[2]};
  return std::ranges::find(columns, column) != columns.end();
}

bool LaunchColumns::Read(const CsvRow& row, Launch& launch) const {
  const std::optional<int64_t> id = row.Integer(id_);
  launch.kernel = row.Text(kernel_);
  if (row.IsDoubtful(id_) || row.IsDoubtful(kernel_)) {
    row.Flag(Flaw::kCutOffRow);
    return false;
  }
  if (!id || (kernel_ != kNoColumn && launch.kernel.empty())) {
    row.Flag(Flaw::kMalformedRow);
    return false;
  }
  launch.id = *id;
  launch.gpu_id = ReadAgent(row, gpu_);
  launch.process_id = row.Integer(process_).value_or(0);
  launch.thread_id = row.Integer(thread_).value_or(0);
  launch.correlation_id = row.Integer(correlation_).value_or(0);
  launch.stream = row.Integer(queue_).value_or(-1);
  launch.SetSizes(ReadExtent(row, grid_), ReadExtent(row, workgroup_));
  launch.shape.lds_bytes = row.Number(lds_);
  launch.shape.scratch_bytes = row.Number(scratch_);
  launch.shape.vgprs = row.Number(vgprs_);
  launch.shape.agprs = row.Number(agprs_);
  launch.shape.sgprs = row.Number(sgprs_);
  if (end_ != kNoColumn) ReadTimes(row, launch);
  return true;
}

void LaunchColumns::ReadTimes(const CsvRow& row, Launch& launch) const {
  const std::optional<Timestamp> start = row.Time(start_);
  std::optional<Timestamp> end = row.Time(end_);
  // A timestamp that has lost digits is shorter than its partner.
  const bool may_be_cut = row.IsDoubtful(start_) || row.IsDoubtful(end_);
  const bool is_cut =
      may_be_cut && (!start || !end || start->ns == 0 ||
                     std::to_string(start->ns).size() != std::to_string(end->ns).size());
  if (is_cut) end.reset();
  if (const std::optional<Flaw> flaw = launch.SetTimes(start, end)) {
    row.Flag(is_cut ? Flaw::kCutOffCell : *flaw, row.Bare(end_));
  }
}

}  // namespace ridge
