#include "report/trace.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <nlohmann/json.hpp>
#include <optional>

#include "report/json.hpp"

namespace mixel::report {
namespace {

struct Interval {
  std::int64_t begin_ns = 0;
  std::int64_t end_ns = 0;
};

/// Events of one kind. A viewer drops those that partly overlap on a thread, so each takes the first free
/// lane.
class Track {
 public:
  Track(int process, int first_thread, const char* name)
      : process_(process), first_thread_(first_thread), name_(name) {}

  /// Events must come in order of their start.
  void add(Json& events, const std::string& name, Interval time, const Json& details) {
    const auto is_free = [&](std::int64_t end) { return end <= time.begin_ns; };
    const std::size_t lane = std::ranges::find_if(lane_ends_, is_free) - lane_ends_.begin();
    const std::size_t thread = first_thread_ + lane;
    if (lane == lane_ends_.size()) {
      lane_ends_.emplace_back();
      events.push_back({{"ph", "M"},
                        {"name", "thread_name"},
                        {"pid", process_},
                        {"tid", thread},
                        {"args", {{"name", name_}}}});
    }
    lane_ends_[lane] = time.end_ns;
    events.push_back({{"ph", "X"},
                      {"name", name},
                      {"cat", name_},
                      {"pid", process_},
                      {"tid", thread},
                      {"ts", time.begin_ns / 1e3},
                      {"dur", (time.end_ns - time.begin_ns) / 1e3},
                      {"args", details}});
  }

 private:
  int process_;
  int first_thread_;
  const char* name_;
  std::vector<std::int64_t> lane_ends_;
};

Json process_name(int process, const std::string& name) {
  return {{"ph", "M"}, {"name", "process_name"}, {"pid", process}, {"args", {{"name", name}}}};
}

}  // namespace

std::string trace_json(std::vector<Span> spans, const std::string& device_name) {
  std::sort(spans.begin(), spans.end(), [](const Span& a, const Span& b) {
    return a.start != b.start ? a.start < b.start : a.duration_ms > b.duration_ms;
  });
  constexpr int host = 1;
  constexpr int device = 2;
  Json events = Json::array({process_name(host, "mixel"), process_name(device, device_name)});
  std::array by_kind{Track(host, 100, "host"), Track(device, 200, "kernel"), Track(device, 300, "transfer")};
  Track idle(device, 400, "idle");
  std::optional<std::int64_t> busy_until;
  for (const Span& span : spans) {
    const std::int64_t begin = std::chrono::nanoseconds(span.start - spans.front().start).count();
    const Interval time{begin, begin + std::llround(span.duration_ms * 1e6)};
    Json details = Json::object();
    if (span.kind != Span::Kind::host) {
      details = {{"bytes", span.bytes}, {"flops", span.flops}};
      if (busy_until && *busy_until < begin) idle.add(events, "idle", {*busy_until, begin}, Json::object());
      busy_until = std::max(busy_until.value_or(0), time.end_ns);
    }
    by_kind.at(static_cast<std::size_t>(span.kind)).add(events, span.name, time, details);
  }
  return json_text({{"format", 1}, {"displayTimeUnit", "ms"}, {"traceEvents", std::move(events)}}, -1);
}

}  // namespace mixel::report
