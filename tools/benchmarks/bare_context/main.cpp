// The floor under a whole run on a device: a process that opens a context on it and exits.

#include <iostream>
#include <string>
#include <vector>

#include "device/opencl.hpp"

int main(int argc, char** argv) {
  if (argc != 2) {
    std::cerr << "Usage: mixel-bare-context DEVICE_NAME\n";
    return 2;
  }
  std::vector<cl::Platform> platforms;
  cl::Platform::get(&platforms);
  for (const cl::Platform& platform : platforms) {
    std::vector<cl::Device> devices;
    platform.getDevices(CL_DEVICE_TYPE_ALL, &devices);
    for (const cl::Device& device : devices) {
      if (device.getInfo<CL_DEVICE_NAME>().find(argv[1]) == std::string::npos) continue;
      if (cl::Context(device)() != nullptr) return 0;
    }
  }
  std::cerr << "No OpenCL device named '" << argv[1] << "' could be opened.\n";
  return 3;
}
