#include "application.hpp"

#include <QApplication>
#include <QElapsedTimer>
#include <algorithm>
#include <iostream>
#include <utility>

#include "change_window.hpp"
#include "window.hpp"

namespace mixel::view {
namespace {

/// Times the gaps between the ticks of a 1 ms timer, which include any time that the thread waits for a core.
class StallMeter {
 public:
  explicit StallMeter(const Window& window) {
    QObject::connect(&timer_, &QTimer::timeout, [this, &window] {
      time_stalls(window.study().busy() || window.editor().is_drawing());
      time_preview(window.study().previewing());
    });
    timer_.setTimerType(Qt::PreciseTimer);
    timer_.start(1);
    since_tick_.start();
  }

 private:
  void time_stalls(bool running) {
    const qint64 gap_ms = since_tick_.restart();
    // Starting a run and painting its result count too.
    if (running) ticks_to_go_ = 20;
    if (ticks_to_go_ == 0) return;
    longest_ms_ = std::max(longest_ms_, gap_ms);
    if (--ticks_to_go_ > 0) return;
    std::cout << "Longest stall of the event loop during the run: " << longest_ms_ << " ms" << std::endl;
    longest_ms_ = 0;
  }

  /// It runs from the last tick before the stroke ended to the first after the preview arrived.
  void time_preview(bool previewing) {
    if (std::exchange(was_previewing_, previewing) && !previewing)
      std::cout << "From the stroke to its preview: " << since_stroke_.elapsed() << " ms" << std::endl;
    if (!previewing) since_stroke_.start();
  }

  QTimer timer_;
  QElapsedTimer since_tick_;
  QElapsedTimer since_stroke_;
  qint64 longest_ms_ = 0;
  int ticks_to_go_ = 0;
  bool was_previewing_ = false;
};

/// Qt would abort.
void require_display() {
#ifdef Q_OS_LINUX
  if (std::ranges::all_of(std::array{"DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"},
                          qEnvironmentVariableIsEmpty)) {
    throw InputError(
        "There is no display. Run mixel-view on a desktop or over ssh -X, or use mixel segment.");
  }
#endif
}

}  // namespace

int run_application(const Launch& launch) {
  require_display();
  int count = 1;
  char name[] = "mixel-view";
  char* words[] = {name, nullptr};
  const QApplication application(count, words);
  if (launch.files.images.size() == 1 && io::names_change(launch.files.images[0])) {
    ChangeWindow window(launch.files.images[0]);
    window.show();
    return QApplication::exec();
  }
  Window window(launch.device);
  window.show();
  if (!launch.files.images.empty()) window.open(launch.files, launch.result);
  std::optional<StallMeter> meter;
  if (launch.report_stalls) meter.emplace(window);
  return QApplication::exec();
}

}  // namespace mixel::view
