#pragma once

#include <QtTest/qtestkeyboard.h>
#include <QtTest/qtestmouse.h>
#include <gtest/gtest.h>

#include <QAction>
#include <QFileDialog>
#include <QLineEdit>
#include <QTemporaryDir>
#include <algorithm>

#include "made_up/phantom.hpp"
#include "mixel-view/dialogs.hpp"
#include "mixel-view/window.hpp"

namespace mixel::view {

/// A shown window, with a folder of its own.
class Viewer : public ::testing::Test {
 protected:
  void SetUp() override {
    // The phantom is no head.
    widget<QCheckBox>("atlas").setChecked(false);
    window.show();
    ASSERT_TRUE(QTest::qWaitForWindowExposed(&window));
  }

  std::filesystem::path write(const char* name, const ImageView& image, const io::Geometry& geometry) const {
    io::OutputSet files({folder / name});
    files.write_volume(folder / name, image, geometry);
    files.commit();
    return folder / name;
  }

  /// Long enough for a first build of the kernels.
  static bool eventually(const std::function<bool()>& holds) { return QTest::qWaitFor(holds, 240000); }
  bool becomes_idle() const {
    return eventually([this] { return !window.study().busy(); });
  }

  void open_phantom() {
    window.open(write("t1.nii", phantom.view(), io::Geometry(phantom.grid)));
    ASSERT_TRUE(becomes_idle());
    ASSERT_TRUE(done()) << error();
  }

  /// Whether the action leads to a new segmentation.
  bool segments_after(const std::function<void()>& action) const {
    const auto before = done();
    action();
    eventually([&] { return done() != before || !error().empty(); });
    return done() != before;
  }

  template <class Widget>
  Widget& widget(const char* name) const {
    return dynamic_cast<Widget&>(*window.findChild<QWidget*>(name));
  }

  template <class Dialog>
  Dialog* dialog() const {
    const auto all = window.findChildren<Dialog*>();
    const auto shown = std::ranges::find_if(all, &QWidget::isVisible);
    return shown == all.end() ? nullptr : *shown;
  }

  void save_as(const std::filesystem::path& file) const {
    click("save");
    name_file(file);
  }

  /// Answers the open file dialog, and waits for the work that follows.
  void name_file(const std::filesystem::path& file) const {
    auto* chooser = dialog<QFileDialog>();
    ASSERT_NE(chooser, nullptr);
    chooser->findChild<QLineEdit*>("fileNameEdit")->setText(to_text(file));
    static_cast<QDialog*>(chooser)->accept();
    ASSERT_TRUE(becomes_idle());
  }

  void choose(const QString& entry) const {
    for (QAction* action : window.findChildren<QAction*>()) {
      if (action->text().remove('&') == entry) action->trigger();
    }
  }

  void click(const char* button) const { QTest::mouseClick(&widget<QPushButton>(button), Qt::LeftButton); }
  std::shared_ptr<const Segmentation> done() const { return window.study().segmentation(); }
  std::string error() const {
    const auto& banner = widget<QLabel>("error");
    return banner.isVisible() ? banner.text().toStdString() : "";
  }

  QTemporaryDir scratch;
  std::filesystem::path folder = to_path(scratch.path());
  testing::Phantom phantom = testing::make_phantom({.spacing_mm = {3, 3, 3}});
  Window window;
};

}  // namespace mixel::view
