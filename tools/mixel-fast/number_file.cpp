#include "number_file.hpp"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <sstream>
#include <string_view>

#include "mixel/error.hpp"
#include "support/path_text.hpp"
#include "support/text_file.hpp"

namespace mixel::fast {

std::vector<double> read_numbers(const std::filesystem::path& file, std::size_t count,
                                 const std::string& expected) {
  const auto refusal = [&](const std::string& cause) {
    return InputError("cannot read '" + support::text_of(file) + "': " + cause + ". It should hold " +
                      expected + '.');
  };
  std::string text = support::read_text_file(file, support::short_file_limit_mib);
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  if (text.starts_with(byte_order_mark)) text.erase(0, byte_order_mark.size());
  std::ranges::replace(text, ',', ' ');

  std::vector<double> numbers;
  std::istringstream words(text);
  for (std::string word; words >> word;) {
    char* end = nullptr;
    numbers.push_back(std::strtod(word.c_str(), &end));
    if (end != word.c_str() + word.size() || !std::isfinite(numbers.back())) {
      throw refusal("word " + std::to_string(numbers.size()) + " is not a number");
    }
  }
  if (numbers.size() != count) throw refusal("it has " + std::to_string(numbers.size()) + " numbers");
  return numbers;
}

}  // namespace mixel::fast
