#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>

#include "mixel/devices.hpp"
#include "mixel/profile.hpp"

namespace mixel::report {

/// Keeps its keys in the order written. Include <nlohmann/json.hpp> to use it.
using Json = nlohmann::ordered_json;

/// Ends in a newline; an `indent` of -1 gives one line. Bytes that are not UTF-8, as a file name may have,
/// become U+FFFD.
std::string json_text(const Json& value, int indent = 2);

Json device_json(const DeviceInfo& device);

Json chunks_json(const ChunkStatistics& chunks);
ChunkStatistics chunks_from(const Json& json);

/// "gpu", "cpu", "other" or "reference".
const char* type_name(DeviceInfo::Type type);

}  // namespace mixel::report
