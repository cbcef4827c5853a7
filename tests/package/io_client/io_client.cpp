// io_client IMAGE PREFIX: what a viewer's Open and Save do, through the shared libraries.
#include <iostream>
#include <mixel/io.hpp>
#include <mixel/save.hpp>

int main(int argc, char** argv) try {
  if (argc != 3) return 2;
  const mixel::io::Volume volume = mixel::io::read_volume(argv[1]);
  mixel::io::SaveOptions save;
  save.prefix = argv[2];
  const mixel::Options options = mixel::io::keeping_maps_for(save, {});
  mixel::validate(volume.view(), options);
  mixel::validate(volume.view(), mixel::PipelineOptions{});
  mixel::io::ResultWriter writer(save, options);
  writer.write(volume.view(), volume.geometry(), mixel::Engine().segment(volume.view(), options));
} catch (const mixel::Error& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
