// These are not among support's tests, which are also built where there is no JSON library.
#include "support/json_file.hpp"

#include <gmock/gmock.h>

namespace mixel::support {
namespace {

void expect_refused(const std::string& text, const char* words) {
  EXPECT_THAT([&] { parse_json(text, "a.json"); },
              testing::ThrowsMessage<InputError>(testing::HasSubstr(words)));
}

TEST(JsonFile, LimitsTheDepth) {
  const auto nested = [](int depth) { return std::string(depth, '[') + std::string(depth, ']'); };
  const std::string inner = nested(json_depth_limit - 1);
  EXPECT_EQ(parse_json("\xEF\xBB\xBF{\"a\": " + inner + ", \"b\": " + inner + '}', "a.json").size(), 2);
  for (const int depth : {json_depth_limit, 300'000})
    expect_refused("{\"a\": " + nested(depth) + '}', "more than 64 levels");
}

TEST(JsonFile, SaysWhereItIsDamaged) {
  expect_refused("[1,]", "not valid JSON at byte 4");
  expect_refused("[1e999]", "'a.json' is damaged");
}

}  // namespace
}  // namespace mixel::support
