#pragma once

#include <optional>
#include <vector>

#include "pipeline/visit_images.hpp"
#include "stages/change/volumes.hpp"

// What the visits have in common, and what the user should hear where they differ.
namespace mixel::pipeline {

/// Whether the registered visits can be of one person. `contrast` is as Change::contrast.
bool have_same_folds(const registration::Group& group, std::optional<Contrast> contrast);
/// Throws InputError if not.
void check_one_person(const registration::Group& group, std::optional<Contrast> contrast);

/// Also gives the change its notices and its verdict.
stages::Likeness judge_likeness(const std::vector<VisitImages>& visits, Change& change);

/// Warns of each visit whose lesions could not be compared, lest that be read as no new ones.
void tell_of_missing_lesions(Change& change);

}  // namespace mixel::pipeline
