#pragma once

// The options of mixel's programs and bindings, each declared once. Link mixel::io.

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "mixel/engine.hpp"
#include "mixel/export.hpp"
#include "mixel/io/subject.hpp"
#include "mixel/save.hpp"

namespace mixel::io {

/// All that a user can choose about one run.
struct Settings {
  SubjectFiles files;
  PipelineOptions pipeline;
  EngineOptions engine;
  SaveOptions save;
  /// Where `pipeline.atlas` was read from.
  std::filesystem::path atlas_folder;
  /// Whether the user set `pipeline.align`.
  bool align_chosen = false;
  /// Whether a verdict of Verdict::fail is an error.
  bool strict = false;

  InputCounts counts() const { return {files.images.size(), files.priors.size(), !files.lesions.empty()}; }
  bool wants_atlas() const { return pipeline.wants_atlas(!files.priors.empty()); }
};

/// `settings.pipeline` as it applies to this subject, whose record it completes. Without an atlas, channels
/// on one grid are taken as aligned unless the user says otherwise. Throws InputError if the subject cannot
/// give a file that is to be saved.
MIXEL_API PipelineOptions options_for(const Settings& settings, Subject& subject);

/// The files of each visit of a change, from its images. The settings' choices of series go to the folders in
/// their order. Throws InputError for settings that are for one scan alone, such as a mask in a file.
MIXEL_API std::vector<SubjectFiles> files_of_visits(
    const Settings& settings, const std::vector<std::vector<std::filesystem::path>>& images);

/// One option. A program's parser and help, the `options` of the statistics, a batch's test of what is up to
/// date and a comparison's task all follow from these.
struct Setting {
  enum class Group { input, model, device, output };
  /// What it can change: which voxels are read, what is made of them, how fast, or none of these.
  enum class Effect { input, results, speed, none };
  /// The first alternative stands for "left to mixel".
  using Value =
      std::variant<std::monostate, bool, std::int64_t, double, std::string, std::vector<std::string>>;

  /// Such as "prior-weight".
  std::string name;
  /// Its key in the statistics; empty if they leave it out.
  std::string key;
  /// Stands for the value in the help; empty for a switch.
  std::string placeholder;
  std::string help;
  Group group = Group::model;
  Effect effect = Effect::none;
  bool repeatable = false;
  /// Of an option that came after mixel 0.1.0: its setting_text() when it changes nothing. Stored stamps and
  /// tasks then leave it out, so that older ones still match.
  std::optional<std::string> neutral;

  /// Call it through apply_setting().
  std::function<void(Settings&, const std::string& text)> parse;
  /// The value in effect. Empty if there is none to record.
  std::function<Value(const Settings&)> read;
};

MIXEL_API const std::vector<Setting>& all_settings();

/// `text` is ignored for a switch. Throws InputError with the code "bad_setting", whose message starts with
/// the setting's name.
MIXEL_API void apply_setting(const Setting& setting, const std::string& text, Settings& settings);

/// As a user would give it; "true" or "false" for whether a switch is given.
MIXEL_API std::string setting_text(const Setting& setting, const Settings& settings);

}  // namespace mixel::io
