#include "io/dicom_choice.hpp"

#include <algorithm>
#include <array>
#include <functional>

#include "io/text.hpp"
#include "support/contrast_name.hpp"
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

/// Slices count as thicker from this ratio on, so that 1 and 1.2 mm are alike.
constexpr double thicker_slices = 1.5;

/// The series that are still in the running, and why each of the others is out.
class Contest {
 public:
  Contest(const std::vector<Series>& list, const SeriesChoice& choice) : list_(list), reasons_(list.size()) {
    for (std::size_t i = 0; i < list.size(); ++i) {
      if (!is_allowed(list[i], choice)) reasons_[i] = "not the one that was asked for";
    }
  }

  std::vector<const Series*> left() const {
    std::vector<const Series*> found;
    for (std::size_t i = 0; i < list_.size(); ++i) {
      if (reasons_[i].empty()) found.push_back(&list_[i]);
    }
    return found;
  }

  /// Drops those for which `fault` gives a text, unless that would leave none.
  void avoid(const std::function<std::string(const Series&)>& fault) {
    if (std::ranges::none_of(left(), [&](const Series* series) { return fault(*series).empty(); })) return;
    for (std::size_t i = 0; i < list_.size(); ++i) {
      if (reasons_[i].empty()) reasons_[i] = fault(list_[i]);
    }
  }

  void avoid(const std::string& reason, const std::function<bool(const Series&)>& applies) {
    avoid([&](const Series& series) { return applies(series) ? reason : ""; });
  }

  const std::vector<std::string>& reasons() const { return reasons_; }

 private:
  const std::vector<Series>& list_;
  std::vector<std::string> reasons_;
};

/// Whether they are of more than one patient or visit, between which only the user can choose.
bool are_of_several_visits(const std::vector<const Series*>& list) {
  return std::ranges::any_of(list, [&first = *list.front()](const Series* series) {
    return series->study != first.study && (series->patient != first.patient || series->day != first.day);
  });
}

void prefer_contrast(Contest& contest, Contrast contrast) {
  const std::string wanted = support::bids_suffix(contrast);
  contest.avoid([&](const Series& series) {
    if (series.contrast.value_or(contrast) == contrast) return std::string();
    return text(support::bids_suffix(*series.contrast), ", not ", wanted);
  });
  contest.avoid("not known to be " + wanted, [](const Series& series) { return !series.contrast; });
}

void prefer_quality(Contest& contest) {
  contest.avoid(&Series::drawback);
  contest.avoid("made after a contrast agent",
                [](const Series& series) { return series.acquisition.contrast_agent; });
  contest.avoid("2D, where another is 3D", [](const Series& series) { return !series.three_dimensional; });
  contest.avoid("a reformat", &Series::reformatted);
  contest.avoid("derived from another series", &Series::derived);
  const double thinnest = std::ranges::min(contest.left(), {}, &Series::slice_spacing_mm)->slice_spacing_mm;
  contest.avoid("in thicker slices",
                [&](const Series& series) { return series.slice_spacing_mm > thicker_slices * thinnest; });
  const int most = std::ranges::max(contest.left(), {}, &Series::corrections)->corrections;
  contest.avoid("less corrected by the scanner",
                [&](const Series& series) { return series.corrections < most; });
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

std::vector<std::string> reasons_against(const std::vector<Series>& list, const SeriesChoice& choice,
                                         Contrast contrast) {
  Contest contest(list, choice);
  contest.avoid(&Series::objection);
  if (contest.left().empty() || !contest.left().front()->objection.empty()) return contest.reasons();
  prefer_contrast(contest, contrast);
  if (!are_of_several_visits(contest.left())) prefer_quality(contest);
  return contest.reasons();
}

std::size_t choose_series(const std::vector<Series>& list, const SeriesChoice& choice, Contrast contrast) {
  const std::vector<std::string> reasons = reasons_against(list, choice, contrast);
  const std::size_t first = std::ranges::find(reasons, "") - reasons.begin();
  const std::size_t left = std::ranges::count(reasons, "");
  if (left == 1) return first;
  const bool none_is_fit = left == 0 || (choice.is_open() && !list[first].objection.empty());
  refuse_to_choose(list, why_undecided(choice, list.size(), none_is_fit ? 0 : left), reasons);
}

std::string listed_series(const Series& series, const std::string& reason) {
  const std::string& remark = series.objection.empty() ? reason : series.objection;
  return text(series.index, ": series ", series.number, ", ", series.description, ", ", by(series.size),
              remark.empty() ? "" : " (" + remark + ')');
}

void refuse_to_choose(const std::vector<Series>& list, const std::string& cause,
                      const std::vector<std::string>& reasons) {
  std::string message = cause + ". Choose one:";
  for (std::size_t i = 0; i < list.size(); ++i)
    message += "\n  " + listed_series(list[i], reasons.empty() ? "" : reasons[i]);
  throw InputError("choose_series", message);
}

}  // namespace mixel::io
