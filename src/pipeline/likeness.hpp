#pragma once

#include <initializer_list>
#include <optional>
#include <span>

#include "pipeline/comparison.hpp"
#include "stages/change/volumes.hpp"

// What the visits have in common, and what the user should hear where they differ.
namespace mixel::pipeline {

/// The first of those contrasts that every visit has an image of.
std::optional<Contrast> shared_contrast(std::span<const Visit> visits,
                                        std::initializer_list<Contrast> wanted);
/// The first image of that contrast.
std::size_t channel_of(const Result& result, Contrast contrast);

/// Throws InputError unless the registered visits have the same folds. `contrast` is as Change::contrast.
void check_one_person(const registration::Group& group, std::optional<Contrast> contrast);

/// Also gives the change its notices and its verdict.
stages::Likeness judge_likeness(const std::vector<FittedVisit>& visits, Change& change);

}  // namespace mixel::pipeline
