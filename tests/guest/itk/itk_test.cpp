#include "mixel/itk.hpp"

// Debian's ITK 5.2 rejects any compiler but GCC in a generated header. This stands in for it.
#ifdef __clang__
#define ITK_COMPILER_DETECTION_H
#define ITK_NOEXCEPT noexcept
#endif

#include <gtest/gtest.h>
#include <itkImage.h>

#include "made_up/phantom.hpp"
#include "mixel/engine.hpp"

namespace mixel {
namespace {

using Scan = itk::Image<float, 3>;

TEST(Itk, ResultsLieWhereTheImageDoes) {
  const testing::Phantom phantom = testing::make_phantom({.size = {24, 28, 20}, .spacing_mm = {1, 1.5, 2}});
  const Scan::Pointer scan = Scan::New();
  // Part of a larger image, as a streaming pipeline gives.
  scan->SetLargestPossibleRegion({{{0, 0, 0}}, {{40, 40, 40}}});
  scan->SetBufferedRegion({{{3, 4, 5}}, {{24, 28, 20}}});
  scan->SetSpacing(phantom.grid.spacing_mm.data());
  scan->SetOrigin(std::array{-7.0, 8.0, 9.0}.data());
  Scan::DirectionType direction;
  direction(0, 1) = direction(1, 2) = direction(2, 0) = 1;
  scan->SetDirection(direction);
  scan->Allocate();
  std::ranges::copy(phantom.image, scan->GetBufferPointer());

  Engine engine({.device = "reference"});
  const Result result = engine.segment(view_of(*scan), {.iterations = 2});
  const Result expected = engine.segment(phantom.view(), {.iterations = 2});
  EXPECT_EQ(result.classes[2].volume_ml, expected.classes[2].volume_ml);

  const auto labels = to_itk(result.labels, *scan);
  const auto white = to_itk(result.fractions[2], *scan);
  const auto place_in = [](const itk::ImageBase<3>& image) {
    return image.TransformIndexToPhysicalPoint<double>({{4, 6, 9}});
  };
  EXPECT_EQ(place_in(*labels), place_in(*scan));
  EXPECT_EQ(place_in(*white), place_in(*scan));
  const std::vector<float> expected_white = expected.fractions[2].to_vector();
  for (std::size_t i = 0; i < expected.labels.size(); ++i) {
    const Scan::IndexType index = scan->ComputeIndex(static_cast<Scan::OffsetValueType>(i));
    ASSERT_EQ(labels->GetPixel(index), expected.labels[i]);
    ASSERT_EQ(white->GetPixel(index), expected_white[i]);
  }

  const Scan::Pointer never_updated = Scan::New();
  EXPECT_THROW(engine.segment(view_of(*never_updated)), InputError);
  EXPECT_THROW(to_itk(result.labels, *never_updated), InputError);
}

}  // namespace
}  // namespace mixel
