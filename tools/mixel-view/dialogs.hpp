#pragma once

#include <QWidget>
#include <filesystem>
#include <functional>
#include <vector>

#include "mixel/io/read.hpp"

// Questions to the user. Each returns at once, and calls `then` unless the user backs out.
namespace mixel::view {

using PathCall = std::function<void(const std::filesystem::path&)>;

std::filesystem::path to_path(const QString& text);
QString to_text(const std::filesystem::path& path);

/// `current` is the open image, or empty.
void ask_for_image(QWidget& parent, const QString& title, bool folder, const std::filesystem::path& current,
                   const PathCall& then);
void ask_for_result(QWidget& parent, const std::filesystem::path& current, const PathCall& then);
void ask_for_batch(QWidget& parent, const PathCall& then);
void ask_for_change(QWidget& parent, const PathCall& then);
/// Proposes the one that `mixel segment` would take for this contrast.
void ask_for_series(QWidget& parent, const std::vector<io::Series>& series, Contrast contrast,
                    const std::function<void(std::size_t)>& then);
void ask_for_prefix(QWidget& parent, const std::filesystem::path& image, const PathCall& then);
void ask_to_overwrite(QWidget& parent, const std::filesystem::path& file, const std::function<void()>& then);
void ask_about_unsaved(QWidget& parent, const std::function<void()>& save,
                       const std::function<void()>& discard);

}  // namespace mixel::view
