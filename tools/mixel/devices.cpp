#include "mixel/devices.hpp"

#include <algorithm>
#include <iostream>
#include <nlohmann/json.hpp>

#include "commands.hpp"
#include "common/console.hpp"
#include "common/process.hpp"
#include "report/json.hpp"

namespace mixel::cli {
namespace {

Usage devices_usage() {
  return {
      .command = "mixel devices",
      .synopsis = "[--json]",
      .summary = "List the OpenCL devices, with their limits and a self-test",
      .description =
          "A device's index, or part of its name, selects it in --device. The exit status is 3 if none "
          "works.",
      .groups = {{"Options", {{"json", "", "Print JSON."}}}},
      .examples = {{"What this machine has", "mixel devices"},
                   {"The names of those that work",
                    "mixel devices --json | jq '.devices[] | select(.usable).name'"}},
  };
}

std::string describe_device(const DeviceStatus& status) {
  const DeviceInfo& info = status.info;
  const auto mebibytes = [](std::size_t bytes) { return std::to_string(bytes >> 20) + " MiB"; };
  const auto yes_no = [](bool value) { return std::string(value ? "yes" : "no"); };
  return format_table({{std::to_string(info.index), info.name}}, "ll") +
         format_table(
             {{" ", "verdict", (status.usable ? "usable: " : "not usable: ") + status.reason},
              {" ", "type", report::type_name(info.type)},
              {" ", "vendor", info.vendor},
              {" ", "platform", info.platform},
              {" ", "driver", info.driver},
              {" ", "version", info.opencl_version},
              {" ", "compute",
               std::to_string(info.compute_units) + " units, groups of up to " +
                   std::to_string(info.max_group_size)},
              {" ", "memory",
               mebibytes(info.memory_bytes) + ", buffers of up to " + mebibytes(info.max_buffer_bytes) +
                   ", " + std::to_string(info.local_memory_bytes >> 10) + " KiB local"},
              {" ", "features",
               "images: " + yes_no(info.has_images) + ", doubles: " + yes_no(info.has_doubles) +
                   ", may drive a display: " + yes_no(info.may_drive_display)}},
             "lll");
}

std::string devices_json(const DeviceList& list) {
  report::Json devices = report::Json::array();
  for (const DeviceStatus& status : list.devices) {
    devices.push_back(report::device_json(status.info));
    devices.back()["usable"] = status.usable;
    devices.back()["reason"] = status.reason;
  }
  return report::json_text({{"format", 1}, {"devices", devices}, {"warnings", list.warnings}});
}

int run_devices(const Arguments& arguments) {
  const CancelToken cancel = cancel_on_signals();
  show_progress("testing the devices", 0);
  const DeviceList list = await(in_background(list_devices), cancel);
  clear_progress();
  std::ranges::for_each(list.warnings, print_warning);
  if (arguments.has("json")) {
    std::cout << devices_json(list);
  } else {
    for (const DeviceStatus& status : list.devices) std::cout << describe_device(status);
  }
  if (std::ranges::none_of(list.devices, &DeviceStatus::usable)) {
    throw DeviceError(
        "There is no working OpenCL device. Install your GPU's OpenCL driver, or PoCL for the CPU (on "
        "Debian: "
        "apt install pocl-opencl-icd). --device reference needs neither, but is slow.");
  }
  return exit_done;
}

}  // namespace

Command devices_command() { return {devices_usage(), run_devices}; }

}  // namespace mixel::cli
