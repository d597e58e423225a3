<template><span /></template>
<script>
module.exports = {
  mounted() {
    this.drawn(this.drawing);
  },
  watch: {
    drawing(count) {
      this.drawn(count);
    },
  },
};
</script>
