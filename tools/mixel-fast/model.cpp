#include "model.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "classes.hpp"
#include "command_line.hpp"
#include "common/console.hpp"
#include "number_file.hpp"
#include "support/path_text.hpp"

namespace mixel::fast {
namespace {

double read_amount(const cli::Arguments& arguments, const std::string& option, double fallback) {
  const double amount = last_number(arguments, option, fallback);
  if (amount >= 0 && std::isfinite(amount)) return amount;
  throw cli::UsageError("--" + option + " takes a number of 0 or more, not '" + last_text(arguments, option) +
                        "'.");
}

Contrast read_contrast(const cli::Arguments& arguments) {
  const int type = last_number(arguments, "type", 1);
  if (type < 1 || type > 3) throw cli::UsageError("-t takes 1 for T1, 2 for T2 or 3 for PD.");
  return std::array{Contrast::t1, Contrast::t2, Contrast::pd}.at(type - 1);
}

/// FAST runs set numbers of rounds, and mixel until it converges. So more rounds ask for closer convergence.
void read_rounds(const cli::Arguments& arguments, Options& options) {
  constexpr unsigned usual_start = 15;
  constexpr unsigned usual_with_bias = 4;
  constexpr unsigned usual_after = 4;
  const unsigned with_bias = last_number(arguments, "iter", usual_with_bias);
  options.estimate_bias = with_bias > 0 && !arguments.has("nobias");
  // -I 0 is the way to say "no bias field", and no wish for a rougher fit.
  const double rounds = static_cast<double>(with_bias > 0 ? with_bias : usual_with_bias) +
                        last_number(arguments, "init", usual_start) +
                        last_number(arguments, "fixed", usual_after);
  const double effort = rounds / (usual_start + usual_with_bias + usual_after);
  if (effort < 1) {
    cli::print_warning("-W, -I and -O ask for fewer rounds than usual, but mixel runs until it converges");
    return;
  }
  constexpr double finest_tolerance = 1e-4;
  constexpr double most_rounds = 1e6;
  options.tolerance = std::max(options.tolerance / effort, finest_tolerance);
  options.iterations = static_cast<int>(std::min(options.iterations * effort, most_rounds));
}

void read_smoothness(const cli::Arguments& arguments, Model& model) {
  constexpr double usual_weight = 0.1;
  constexpr double strongest_weight = 10;
  const double weight = read_amount(arguments, "Hyper", usual_weight);
  if (weight > strongest_weight) throw cli::UsageError("-H takes a weight from 0 to 10; 0.1 is usual.");
  model.smoothing_factor = weight / usual_weight;
  if (weight == 0) model.options.smoothing = 0;

  const auto warn_of_weight = [&](const std::string& option, const std::string& letter, double usual) {
    const double other = read_amount(arguments, option, usual);
    if (other == usual || (other == 0 && weight == 0)) return;
    cli::print_warning(letter +
                       " has no effect: mixel has one MRF for all rounds and types, which -H scales");
  };
  warn_of_weight("fHard", "-f", 0.02);
  warn_of_weight("mixel", "-R", 0.3);

  constexpr double usual_lowpass_mm = 20;
  if (read_amount(arguments, "lowpass", usual_lowpass_mm) != usual_lowpass_mm) {
    cli::print_warning(
        "-l has no effect: mixel's bias field is a polynomial whose stiffness follows from the data");
  }
}

/// The model mixes each class with the next, so it needs them in order whatever the file's order is.
std::vector<double> read_start_means(const std::string& file, const Options& options, std::size_t channels) {
  const auto classes = static_cast<std::size_t>(options.classes);
  const std::vector<double> given =
      read_numbers(support::path_of(file), classes * channels,
                   std::to_string(classes) + " starting means for each channel, one a class");
  const std::vector<std::size_t> order =
      order_of({given.begin(), given.begin() + options.classes}, options.contrast != Contrast::t1);
  std::vector<double> means(given.size());
  for (std::size_t i = 0; i < means.size(); ++i) means[i] = given[i - i % classes + order[i % classes]];
  return means;
}

void read_start(const cli::Arguments& arguments, const Inputs& inputs, Options& options) {
  const bool throughout = arguments.has("Prior");
  if (throughout && inputs.priors.empty()) throw cli::UsageError("-P needs priors: give -a, -A or both.");
  if (!inputs.priors.empty() && std::ssize(inputs.priors) != options.classes) {
    throw cli::UsageError("The priors of -a and -A are CSF, GM and WM, so they need -n 3.");
  }
  if (!throughout) options.prior_weight = 0;
  if (!arguments.has("manualseg")) return;
  options.start_means = read_start_means(last_text(arguments, "manualseg"), options, inputs.images.size());
  if (!inputs.priors.empty() && !throughout) {
    cli::print_warning("-a and -A have no effect: -s sets the start, and only -P keeps the priors after it");
  }
}

}  // namespace

Model read_model(const cli::Arguments& arguments, const Inputs& inputs) {
  Model model;
  Options& options = model.options;
  options.classes = last_number(arguments, "class", options.classes);
  options.contrast = read_contrast(arguments);
  options.keep_posteriors = arguments.has("posteriors");
  options.keep_bias = arguments.has("bias") || arguments.has("restore");
  validate(options);
  read_rounds(arguments, options);
  read_smoothness(arguments, model);
  read_start(arguments, inputs, options);
  model.classes = options.classes;
  // SIENAX takes two classes for CSF and brain. Fitted as two, they would be CSF and WM with GM between them.
  if (options.classes == 2 && options.start_means.empty()) options.classes = 3;
  return model;
}

Result segment(Engine& engine, const Input& input, const Model& model, const Control& control) {
  Options options = model.options;
  if (!options.smoothing && model.smoothing_factor != 1) {
    // Only a result tells the automatic weight, and one round is enough for that.
    Options trial = options;
    trial.iterations = 1;
    options.smoothing =
        model.smoothing_factor * engine.segment(input, trial, {.cancel = control.cancel}).smoothing;
  }
  Result result = engine.segment(input, options, control);
  if (model.classes < options.classes) join_grey_and_white(result);
  sort_classes(result, options.contrast == Contrast::t2);
  return result;
}

}  // namespace mixel::fast
