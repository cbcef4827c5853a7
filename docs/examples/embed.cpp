// Live segmentation in an application's frame loop. The console stands in for its window, and a noisy ball of
// three shells for its scan.
#include <atomic>
#include <chrono>
#include <cmath>
#include <cstdint>
#include <functional>
#include <future>
#include <iostream>
#include <mixel/corrections.hpp>
#include <mixel/engine.hpp>
#include <mutex>
#include <thread>
#include <utility>
#include <vector>

using Labels = std::vector<std::uint8_t>;

struct Window {
  Labels overlay;
  bool dragging = false;
  bool cancel_pressed = false;
  bool brush_chosen = false;

  /// Waits for a stroke, and writes its structure's code there. It returns false once the user is done.
  std::function<bool(Labels&)> paint_stroke = [](Labels&) { return false; };

  void draw_frame(double progress) const {
    std::clog << '\r' << std::lround(100 * progress) << " %, " << overlay.size() << " voxels of overlay";
    std::this_thread::sleep_for(std::chrono::milliseconds(16));
  }
};

mixel::Result segment_live(mixel::Engine& engine, const mixel::ImageView& image, Window& window) {
  std::atomic<double> done{0};
  std::mutex mutex;
  Labels latest;
  mixel::Control control;  // Its callbacks run on the job's thread.
  control.on_progress = [&](const mixel::Progress& progress) { done = progress.done; };
  control.on_preview = [&](Labels labels) {
    const std::lock_guard lock(mutex);
    latest.swap(labels);
  };
  mixel::Job job = engine.start(image, {}, control);
  while (!job.ready()) {
    engine.set_chunk_ms(window.dragging ? 1 : 10);
    if (window.cancel_pressed) job.cancel();
    if (const std::lock_guard lock(mutex); !latest.empty()) window.overlay = std::exchange(latest, {});
    window.draw_frame(done);
  }
  return job.get();  // Or it throws mixel::Cancelled or another mixel::Error.
}

mixel::Result correct_live(mixel::Engine& engine, const mixel::ImageView& image, Window& window) {
  mixel::OpenAnalysis open(engine, image);
  const auto show = [&](std::future<mixel::Result> fit) {
    while (fit.wait_for(std::chrono::seconds(0)) != std::future_status::ready) window.draw_frame(0);
    mixel::Result result = fit.get();
    if (result.anatomy) window.overlay = result.anatomy->labels;
    return result;
  };
  show(std::async(std::launch::async, [&] { return open.refit(); }));
  Labels codes(image.grid.voxels(), mixel::uncorrected);
  const mixel::ImageView corrections(codes.data(), image.grid);
  while (window.paint_stroke(codes)) {
    show(std::async(std::launch::async, [&] { return open.preview(corrections); }));
  }
  return show(std::async(std::launch::async, [&] { return open.refit(corrections); }));
}

int main() try {
  const mixel::Grid grid{{48, 48, 48}, {2, 2, 2}};
  std::vector<float> voxels;
  for (int i = 0; i < 48 * 48 * 48; ++i) {
    const double radius = std::hypot(i % 48 - 24, i / 48 % 48 - 24, i / (48 * 48) - 24);
    const double tissue = radius < 15 ? 110 : radius < 20 ? 80 : 30;
    voxels.push_back(radius < 22 ? tissue + 5 * std::sin(1.0 * i * i) : 0);
  }

  mixel::Engine engine;  // Open it once and reuse it.
  Window window;
  const mixel::ImageView image(voxels.data(), grid);
  const mixel::Result result =
      window.brush_chosen ? correct_live(engine, image, window) : segment_live(engine, image, window);
  window.overlay = result.labels;
  window.draw_frame(1);
  std::clog << '\n';
  for (const mixel::TissueClass& tissue : result.classes) {
    std::cout << tissue.name << ": " << tissue.volume_ml << " ml\n";
  }
} catch (const mixel::Error& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
