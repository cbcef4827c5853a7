#pragma once

#include <string>
#include <vector>

#include "study/cohort.hpp"

// DICOM files as patients, studies and series. Names come from folders, never from the patient's tags.
namespace mixel::study {

/// Adds a scan for each study among these files below `root`, named by the folder of its chosen series.
void add_dicom_studies(Cohort& cohort, const Path& root, std::vector<std::string> files,
                       const Search& search);

/// Takes each image of a list that is a folder as one study, and chooses its series.
void choose_listed_series(Cohort& cohort, const Search& search);

}  // namespace mixel::study
