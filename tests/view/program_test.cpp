// The program itself, as a shell starts it.
#include <QProcess>
#include <QRegularExpression>

#include "view/fixtures.hpp"

namespace mixel::view {
namespace {

using Program = Viewer;

TEST_F(Program, OpensItsOperandAndReportsStalls) {
  const std::filesystem::path image = write("t1.nii", phantom.view(), io::Geometry(phantom.grid));
  QProcess program;
  program.start(MIXEL_VIEW, {"--report-stalls", to_text(image)});
  ASSERT_TRUE(program.waitForReadyRead(240000)) << program.readAllStandardError().toStdString();
  EXPECT_TRUE(QString(program.readLine()).contains(QRegularExpression("^Longest stall .*: \\d+ ms$")));
  program.terminate();
  EXPECT_TRUE(program.waitForFinished());
}

TEST_F(Program, ExplainsThatThereIsNoDisplay) {
  QProcessEnvironment environment = QProcessEnvironment::systemEnvironment();
  for (const char* name : {"DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"}) environment.remove(name);
  QProcess program;
  program.setProcessEnvironment(environment);
  program.start(MIXEL_VIEW, {});
  ASSERT_TRUE(program.waitForFinished());
  EXPECT_EQ(program.exitCode(), 2);
  EXPECT_TRUE(program.readAllStandardError().contains("no display"));
}

}  // namespace
}  // namespace mixel::view
