#include "report/json.hpp"

#include <array>
#include <nlohmann/json.hpp>

namespace mixel::report {

std::string json_text(const Json& value, int indent) {
  return value.dump(indent, ' ', false, Json::error_handler_t::replace) + '\n';
}

Json device_json(const DeviceInfo& device) {
  return {{"index", device.index},
          {"type", type_name(device.type)},
          {"name", device.name},
          {"vendor", device.vendor},
          {"driver", device.driver},
          {"platform", device.platform},
          {"opencl_version", device.opencl_version},
          {"compute_units", device.compute_units},
          {"max_group_size", device.max_group_size},
          {"local_memory_bytes", device.local_memory_bytes},
          {"memory_bytes", device.memory_bytes},
          {"max_buffer_bytes", device.max_buffer_bytes},
          {"has_images", device.has_images},
          {"has_doubles", device.has_doubles},
          {"may_drive_display", device.may_drive_display}};
}

Json chunks_json(const ChunkStatistics& chunks) {
  return {{"count", chunks.count}, {"p99_ms", chunks.p99_ms}, {"max_ms", chunks.max_ms}};
}

ChunkStatistics chunks_from(const Json& json) {
  return {json.at("count"), json.at("p99_ms"), json.at("max_ms")};
}

const char* type_name(DeviceInfo::Type type) {
  return std::array{"gpu", "cpu", "other", "reference"}.at(static_cast<std::size_t>(type));
}

}  // namespace mixel::report
