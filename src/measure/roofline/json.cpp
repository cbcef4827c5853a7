#include "measure/roofline/json.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "mixel/error.hpp"

namespace mixel::roofline {

using report::Json;

Json roofline_json(const Roofline& roofline) {
  const Roofs& roofs = roofline.roofs;
  Json memory = Json::array();
  for (const MemoryRoof& level : roofs.memory) {
    memory.push_back(
        {{"name", level.name}, {"working_set_bytes", level.working_set_bytes}, {"gb_per_s", level.gb_per_s}});
  }
  Json bandwidths = Json::array();
  for (const Bandwidth& sample : roofs.bandwidths) {
    bandwidths.push_back({{"working_set_bytes", sample.working_set_bytes}, {"gb_per_s", sample.gb_per_s}});
  }
  Json kernels = Json::array();
  for (const KernelPoint& kernel : roofline.kernels) {
    kernels.push_back({{"name", kernel.name},
                       {"launches", kernel.launches},
                       {"time_ms", kernel.time_ms},
                       {"bytes", kernel.bytes},
                       {"flops", kernel.flops},
                       {"gb_per_s", kernel.gb_per_s()},
                       {"gflops", kernel.gflops()},
                       {"working_set_bytes", kernel.working_set_bytes},
                       {"roof", kernel.roof},
                       {"share_of_roof", kernel.share_of_roof}});
  }
  return {{"roofs",
           {{"memory", memory},
            {"local_gb_per_s", roofs.local_gb_per_s},
            {"single_gflops", roofs.single_gflops},
            {"double_gflops", roofs.double_gflops},
            {"sgemm_gflops", roofs.sgemm_gflops},
            {"sgemm_size", roofs.sgemm_size},
            {"launch_latency_us", roofs.launch_latency_us},
            {"bandwidths", bandwidths},
            {"chunks", report::chunks_json(roofs.chunks)}}},
          {"kernels", kernels}};
}

Roofline roofline_from_json(const Json& json) try {
  const Json& from = json.at("roofs");
  Roofline roofline{.roofs = {.memory = {},
                              .local_gb_per_s = from.at("local_gb_per_s"),
                              .single_gflops = from.at("single_gflops"),
                              .double_gflops = from.at("double_gflops"),
                              .sgemm_gflops = from.at("sgemm_gflops"),
                              .sgemm_size = from.at("sgemm_size"),
                              .launch_latency_us = from.at("launch_latency_us"),
                              .bandwidths = {},
                              .chunks = report::chunks_from(from.at("chunks"))},
                    .kernels = {}};
  for (const Json& level : from.at("memory")) {
    roofline.roofs.memory.push_back({level.at("name"), level.at("working_set_bytes"), level.at("gb_per_s")});
  }
  for (const Json& sample : from.at("bandwidths")) {
    roofline.roofs.bandwidths.push_back({sample.at("working_set_bytes"), sample.at("gb_per_s")});
  }
  for (const Json& kernel : json.at("kernels")) {
    roofline.kernels.push_back({kernel.at("name"), kernel.at("launches"), kernel.at("time_ms"),
                                kernel.at("bytes"), kernel.at("flops"), kernel.at("working_set_bytes"),
                                kernel.at("roof"), kernel.at("share_of_roof")});
  }
  const auto is_unmeasured = [](const MemoryRoof& level) { return level.gb_per_s <= 0; };
  if (roofline.roofs.memory.empty() || std::ranges::any_of(roofline.roofs.memory, is_unmeasured) ||
      roofline.roofs.single_gflops <= 0) {
    throw InputError("A stored roofline lacks its roofs. Measure it again.");
  }
  return roofline;
} catch (const Json::exception& error) {
  throw InputError(std::string("A stored roofline is damaged (") + error.what() + "). Measure it again.");
}

}  // namespace mixel::roofline
