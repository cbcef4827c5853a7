#pragma once

#include <vector>

#include "compute/queue.hpp"

// The anatomy that the visits of one person share. Their labellings have the same cells in the head, each in
// its own visit's world.
namespace mixel::stages {

/// For each visit, the mean of all labellings. It keeps its own in a cell that differs much from the others',
/// as where a lesion is new or a ventricle has grown.
std::vector<DeviceImage> shared_labellings(Queue& queue, const std::vector<DeviceImage>& labellings);

/// How much of the cortex's outer surface lies in each cell, up to a factor: p (1 - p) x `cortex`, where p is
/// `tissue` held between 0 and 1. Unlike a slope, that also finds the banks of a sulcus narrower than a cell.
DeviceImage surface_density(Queue& queue, const DeviceImage& tissue, const DeviceImage& cortex);

}  // namespace mixel::stages
