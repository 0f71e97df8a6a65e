int enough_main(int argc, char **argv);

int main(void) {
  char *arguments[] = {"enough", "60", "7", "13", 0};
  return enough_main(4, arguments);
}
