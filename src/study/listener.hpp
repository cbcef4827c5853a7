#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "mixel/cohort.hpp"

namespace mixel::study {

/// How a program follows a batch. Any thread may call these.
struct Listener {
  std::function<void(const std::string&)> warned = [](const auto&) {};
  std::function<void(const std::vector<io::PassedOver>&)> passed_over = [](const auto&) {};
  /// Before the devices are opened.
  std::function<void(std::size_t to_do, std::size_t up_to_date)> planned = [](auto, auto) {};
  /// The devices are open.
  std::function<void(std::size_t to_do)> began = [](auto) {};
  /// A scan is done or has failed, as number `count` of `to_do`. One call at a time.
  std::function<void(const io::CohortScan&, std::size_t count, std::size_t to_do)> finished =
      [](const auto&, auto, auto) {};
  /// Adds the program's remedy to the message of an error or a warning, before that is recorded or passed on.
  std::function<std::string(std::string_view code, const std::string& message)> explain =
      [](auto, const auto& message) { return message; };
};

}  // namespace mixel::study
