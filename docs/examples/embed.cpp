// Live segmentation in an application's frame loop. The console stands in for its window, and a noisy ball of
// three shells for its scan.
#include <atomic>
#include <chrono>
#include <cmath>
#include <cstdint>
#include <iostream>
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
  const mixel::Result result = segment_live(engine, mixel::ImageView(voxels.data(), grid), window);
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
