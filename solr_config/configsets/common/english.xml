<?xml version="1.0" encoding="UTF-8"?>
<analyzer>
  <charFilter name="mapping" mapping="scripts.txt"/>
  <tokenizer name="standard"/>
  <filter name="cjkWidth"/>
  <filter name="englishPossessive"/>
  <filter name="lowercase"/>
  <filter name="asciiFolding"/>
  <filter name="cjkBigram"/>
  <filter name="stemmerOverride" dictionary="stems.txt"/>
  <filter name="porterStem"/>
</analyzer>
