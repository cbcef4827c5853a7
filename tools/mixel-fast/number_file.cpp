#include "number_file.hpp"

#include <algorithm>
#include <cerrno>
#include <cmath>
#include <cstdlib>
#include <fstream>
#include <sstream>
#include <string_view>
#include <system_error>

#include "mixel/error.hpp"
#include "support/path_text.hpp"

namespace mixel::fast {

std::vector<double> read_numbers(const std::filesystem::path& file, std::size_t count,
                                 const std::string& expected) {
  const auto refusal = [&](const std::string& cause) {
    return InputError("cannot read '" + support::text_of(file) + "': " + cause + ". It should hold " +
                      expected + '.');
  };
  std::ifstream stream(file, std::ios::binary);
  if (!stream) throw refusal(std::generic_category().message(errno));
  constexpr std::size_t longest_file = 1 << 16;
  std::string text(longest_file, ' ');
  if (stream.read(text.data(), std::ssize(text))) throw refusal("it is too long");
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
