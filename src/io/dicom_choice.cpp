#include "io/dicom_choice.hpp"

#include <algorithm>
#include <functional>

#include "io/text.hpp"
#include "support/glob.hpp"
#include "support/parse_number.hpp"

namespace mixel::io {
namespace {

bool is_allowed(const Series& series, const SeriesChoice& choice) {
  if (choice.surveyed) return series.stack == choice.surveyed->stack;
  if (choice.index) return series.index == *choice.index;
  if (choice.number) return series.number == *choice.number;
  if (!choice.name) return true;
  const std::string pattern = support::lower_case(*choice.name);
  return std::ranges::any_of(std::array{series.description, series.acquisition.series_description},
                             [&](const std::string& name) {
                               return pattern == support::lower_case(name) ||
                                      support::matches_glob(pattern, support::lower_case(name));
                             });
}

std::string why_undecided(const SeriesChoice& choice, std::size_t all, std::size_t left) {
  if (choice.surveyed) return "the series has changed since it was found";
  if (choice.index) return text("its list of series has no entry ", *choice.index);
  const std::string count = left == 0 ? "none" : std::to_string(left);
  const std::string start = text("it holds ", all, " series, of which ", count, left == 0 ? " is" : " are");
  if (choice.number) return text(start, " numbered ", *choice.number);
  return choice.name ? text(start, " named '", *choice.name, "'") : start + " fit to segment";
}

}  // namespace

SeriesChoice parse_series_choice(const std::string& choice) {
  if (choice.starts_with("number:")) return {.number = support::parse_number<int>(choice.substr(7))};
  if (choice.starts_with("name:") && choice.size() > 5) return {.name = choice.substr(5)};
  if (choice.find_first_not_of("-+.0123456789") == std::string::npos)
    return {.index = support::parse_number<std::size_t>(choice)};
  throw InputError("bad_value", "takes a whole number, number:N or name:GLOB, not '" + choice + "'.");
}

std::size_t choose_series(const std::vector<Series>& list, const SeriesChoice& choice, Contrast contrast) {
  std::vector<const Series*> left;
  for (const Series& series : list) {
    if (is_allowed(series, choice)) left.push_back(&series);
  }
  const auto prefer = [&](const auto& is_better) {
    if (std::ranges::any_of(left, is_better)) std::erase_if(left, std::not_fn(is_better));
  };
  prefer([](const Series* series) { return series->objection.empty(); });
  if (left.size() > 1 && !left.front()->objection.empty()) {
    if (choice.is_open()) left.clear();
  } else {
    prefer([&](const Series* series) { return series->contrast.value_or(contrast) == contrast; });
    prefer([](const Series* series) { return series->three_dimensional; });
    prefer([](const Series* series) { return !series->derived; });
  }
  if (left.size() == 1) return left.front() - list.data();
  refuse_to_choose(list, why_undecided(choice, list.size(), left.size()));
}

void refuse_to_choose(const std::vector<Series>& list, const std::string& cause) {
  std::string message = cause + ". Choose one:";
  for (const Series& series : list) {
    message += text("\n  ", series.index, ": series ", series.number, ", ", series.description, ", ",
                    by(series.size), series.objection.empty() ? "" : " (" + series.objection + ')');
  }
  throw InputError("choose_series", message);
}

}  // namespace mixel::io
