#include "stages/judge/examination.hpp"

#include <functional>

#include "stages/judge/fit_measures.hpp"
#include "stages/judge/image_measures.hpp"
#include "stages/judge/probes.hpp"

namespace mixel::judge {

Examination::Examination(Queue& queue, const Evidence& given)
    : evidence(given), workers(queue.workers()), leading(leading_channel(evidence)) {
  for (std::size_t c = 0; c < evidence.channels.size(); ++c)
    samples.push_back(std::make_shared<const Samples>(queue, evidence, c));
  if (evidence.labelling) opinion.emplace(queue, evidence.labelling);
}

std::vector<Measures> Examination::measure() const {
  using Gauge = Measures (*)(const Examination&, std::size_t);
  const bool has_tissues = evidence.result.classes.size() == 3;
  std::vector<std::pair<Gauge, std::size_t>> tasks;
  for (std::size_t c = 0; c < samples.size(); ++c) {
    if (opinion) tasks.emplace_back(probe_image, c);
    if (opinion && evidence.whole_head) tasks.emplace_back(measure_air, c);
    if (has_tissues) tasks.insert(tasks.end(), {{measure_clarity, c}, {measure_evenness, c}});
    tasks.emplace_back(measure_storage, c);
  }
  if (opinion) tasks.insert(tasks.end(), {{compare_with_network, leading}, {compare_with_atlas, leading}});
  if (has_tissues) tasks.emplace_back(measure_mask, leading);

  std::vector<Measures> found(tasks.size());
  workers.for_each(tasks.size(), [&](std::size_t i) { found[i] = tasks[i].first(*this, tasks[i].second); });
  std::vector<Measures> measures(samples.size());
  for (std::size_t i = 0; i < tasks.size(); ++i) measures[tasks[i].second].merge(found[i]);
  return measures;
}

}  // namespace mixel::judge
