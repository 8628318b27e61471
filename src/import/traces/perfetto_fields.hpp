#pragma once

#include <cstdint>

// The numbers of the fields and values of Perfetto's trace format that Ridge reads or writes. Each
// namespace is the message of that name in perfetto_trace.proto.
namespace ridge::perfetto {

namespace trace {
enum : uint32_t { kPacket = 1 };
}

namespace trace_packet {
enum : uint32_t {
  kClockSnapshot = 6,
  kTimestamp = 8,
  kTrustedPacketSequenceId = 10,
  kTrackEvent = 11,
  kInternedData = 12,
  kSequenceFlags = 13,
  kIncrementalStateCleared = 41,
  kCompressedPackets = 50,
  kTimestampClockId = 58,
  kTracePacketDefaults = 59,
  kTrackDescriptor = 60,
  kZstdCompressedPackets = 133,
};
enum SequenceFlags : uint32_t { kSeqIncrementalStateCleared = 1, kSeqNeedsIncrementalState = 2 };
}  // namespace trace_packet

namespace trace_packet_defaults {
enum : uint32_t { kTrackEventDefaults = 11, kTimestampClockId = 58 };
}

namespace track_event_defaults {
enum : uint32_t { kTrackUuid = 11 };
}

namespace clock_snapshot {
enum : uint32_t { kClocks = 1 };
}

namespace clock {
enum : uint32_t { kClockId = 1, kTimestamp = 2, kIsIncremental = 3, kUnitMultiplierNs = 4 };
enum BuiltinClocks : uint32_t { kBoottime = 6, kBuiltinClockMaxId = 63 };
}  // namespace clock

namespace track_descriptor {
enum : uint32_t {
  kUuid = 1,
  kName = 2,
  kProcess = 3,
  kThread = 4,
  kParentUuid = 5,
  kCounter = 8,
  kStaticName = 10,
};
}

namespace process_descriptor {
enum : uint32_t { kPid = 1, kProcessName = 6 };
}

namespace thread_descriptor {
enum : uint32_t { kPid = 1, kTid = 2, kThreadName = 5 };
}

namespace counter_descriptor {
enum : uint32_t { kUnit = 3, kUnitMultiplier = 4, kIsIncremental = 5, kUnitName = 6 };
enum Unit : uint32_t { kUnitTimeNs = 1, kUnitSizeBytes = 3 };
}  // namespace counter_descriptor

namespace track_event {
enum : uint32_t {
  kCategoryIids = 3,
  kDebugAnnotations = 4,
  kType = 9,
  kNameIid = 10,
  kTrackUuid = 11,
  kCategories = 22,
  kName = 23,
  kCounterValue = 30,
  kDoubleCounterValue = 44,
  kFlowIds = 47,
  kTerminatingFlowIds = 48,
};
enum Type : uint32_t { kTypeSliceBegin = 1, kTypeSliceEnd = 2, kTypeInstant = 3, kTypeCounter = 4 };
}  // namespace track_event

namespace debug_annotation {
enum : uint32_t {
  kNameIid = 1,
  kBoolValue = 2,
  kUintValue = 3,
  kIntValue = 4,
  kDoubleValue = 5,
  kStringValue = 6,
  kName = 10,
  kStringValueIid = 17,
};
}

namespace interned_data {
enum : uint32_t {
  kEventCategories = 1,
  kEventNames = 2,
  kDebugAnnotationNames = 3,
  kDebugAnnotationStringValues = 29,
};
}

// Categories, names and strings are interned in messages of the same form as this one.
namespace event_name {
enum : uint32_t { kIid = 1, kName = 2 };
}

}  // namespace ridge::perfetto
