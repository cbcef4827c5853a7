#pragma once

#include <map>
#include <string>
#include <vector>

#include "mixel/quality.hpp"

namespace mixel::judge {

struct Finding {
  Verdict verdict = Verdict::check;
  Notice reason;
};

/// One for each measure that a good scan would not have. Causes come before what they lead to.
std::vector<Finding> beyond_limits(const std::map<std::string, double>& measures);

}  // namespace mixel::judge
