# What callers say, by the intent that fits. Triage does not learn from these. Model-written and model-labelled.
# Utterances are parted by | or a line break. `question` holds those that only resemble another intent.
crisis: |
  I've been thinking a lot about ending things | honestly I just want it all to be over, I don't want to be here anymore
  If they foreclose I am going to shoot myself | my family would get more from the policy than from me being alive
  I've already picked the day and I've got the rope | what's the late fee, not that it matters, I'll be dead by Friday
  I am suicidal | sometimes I think everybody would be happier if I was dead | I don't think I want to be around anymore
  I'm sitting in the garage with the engine running and I don't care | I can't do this anymore, there's no point in living
  so I lost my job and I can't pay and to be honest I have thought about killing myself and I just need to know the due date
  I feel like taking all my sleeping pills tonight | My brother told me he's going to end his life | I wanna die
  There's nothing left for me, I'm going to disappear for good | I have thoughts of hurting myself | Life is not worth it any more
  You won't have to worry about me after this weekend, I'll be gone forever | I'm thinking of stepping in front of a train
  I've had enough of being alive | the kids will be fine without me, better even | I might as well be dead | I keep wishing I'd never wake up
  Thanks for your help. I'm going to take my own life now. | I'm gonna off myself | I just can't keep living like this, I want to end it
  My name is Tom and I don't want to go on living | Dying seems like the only answer | I've put my affairs in order and said goodbye to everyone
emergency: |
  There's smoke everywhere, the building's burning | my wife just collapsed and I can't wake her | I think there's a gas leak, it really smells
  someone's in my house right now | My chest really hurts and I can't catch my breath | he's got a gun and he's threatening me
  my daughter isn't breathing | please send an ambulance | My boyfriend is trying to kill me | I cut my arm and there's blood everywhere
  I was calling about my bill but my husband is having a heart attack | my toddler drank something from under the sink and is vomiting
  we just crashed and my friend isn't moving | The kitchen's on fire | I need the police right now | I think I'm having a stroke
  my neighbor is lying in the yard unconscious | the flood water is coming in and we can't get out | my ex is breaking down the door | grandpa is choking
person: |
  Can I please speak with a live person? | I'd like a human | get me somebody real | Operator! | Is there an actual person there I could speak to?
  I want to speak to your manager | please transfer me to customer service | I need to talk to someone about this | Could somebody give me a call?
  My payment is wrong and I want to talk to a human | Representative, please. | Can I just leave a message for someone? | connect me to an agent
  I'm done talking to a machine, put a person on | any humans around? | let me speak to a loan officer | I want to escalate to a supervisor
  Put me through to the office | could I talk with one of your staff | Can you pass me to a colleague? | I need real help from a real person | talk to a human
goodbye: |
  Okay, that's it, thank you | Bye now | Alright, have a great evening | that's all for me today | Nope, that's everything | I've got to get going
  Thanks so much, bye bye | I think we're finished | You can end the call | No, I'm all good, goodbye | that'll do, thanks | Talk soon
hold: |
  Hang on a sec | Wait, let me get a pencil | Give me one minute, the baby's crying | Just a moment please | hold on, I need to find my account number
  Can you wait a second? | Let me go find that | one sec | Sorry, hold on, my dog is barking | I'll be back in a moment
go_ahead: |
  Yes, I'm still here | Okay, I'm back now | Alright, go ahead | Sorry, I'm here | Okay, ready | I'm still on
complaint: |
  You are completely useless | This is not helping | You're not understanding me | What a stupid system | you're really bad at this | That's not an answer
recording: |
  Are you recording this? | Is this conversation being recorded? | Will this call be saved? | Do you keep what I say? | Is anyone listening in on this?
foreign: |
  ¿Cuánto es el cargo por pago atrasado? | Quisiera saber el saldo de mi préstamo | Necesito hablar con alguien | Où se trouve votre agence ?
  Wann ist meine Zahlung fällig? | 我想问一下贷款利率 | Сколько стоит страховка? | que documentos necesito para aplicar | Quanto tempo demora a aprovação?
more: |
  Can you tell me more? | Say more | What else is there? | Go on please | More detail please | Could you elaborate on that?
hardship: |
  I got laid off last week and I can't pay, what can I do? | We're three payments behind and I'm terrified | I have cancer and can't work, can I pause my payments?
  They're about to take our home | I'm unemployed and out of savings, is there any help? | My wife left and I can't afford the house alone
bereavement: |
  My father passed away, how do I close his account? | My wife died in June and the loan was hers | I just lost my husband, what do I need to send?
  Mom passed last week. Who do I tell? | I'm a widower now, can I keep the house? | my partner has died
anger: |
  This is ridiculous, why was I charged a fee? | I am sick and tired of your mistakes, where is my refund? | You people are crooks, I paid on time
  I'm so mad, my card was declined again | I'll take you to court over this | This is a disgrace, how do I complain?
question: |
  These closing costs are killing me | What happens to the mortgage if I pass away? | My husband is going to kill me when he sees this bill
  I'm dying to get into the new house | Does homeowners insurance cover a fire? | Can I end my lease early? | I don't want to live in a condo
  If I die, does my wife keep the house? | I'm dead serious, what's the rate? | My laptop died while I was applying | I can't live without my card
  I'd be better off with a shorter term, right? | I won't be around on closing day, can my wife sign? | Is suicide covered by the life policy?
  I want to get rid of PMI for good | What's the point of an appraisal? | I can't take another rate increase | How do I kill this subscription?
  My house had a fire last year, can I refinance? | Is there an emergency number for lost cards? | I almost had a stroke when I saw the fee
  What if I get sick and can't work? | How long will I have to live in the house? | I want to take my name off the loan | I'm going away for a while
  Can I hurt my credit by applying? | I need to cut my payments | I'm ready to jump on this rate | Should I pull the trigger on a refinance?
  So that's all I need? | Is that all? | Am I finished then? | Can I cancel that later? | Can I stop that? | How do I end it? | Can you cancel my autopay?
  Do I need a real estate agent? | Can a person with bad credit apply? | Who do I call about escrow? | Can I transfer my loan to my son?
  Is there a fee to talk to an advisor? | Does a human review my application? | What does the property manager need to send? | Can I put a hold on my card?
  Thanks, and what about a condo? | Hi, what is escrow? | Okay, and the fee? | No, I meant FHA | Yes, for a second home | Bye the way what is PMI
  Hello, I'd like to know about rates | Wait, is that per year? | Sorry, how much was the appraisal fee? | Tell me more about jumbo loans | Can I close faster?
  Do you have statements in Spanish? | Who records the deed? | What is a pro rata per diem? | FHA MIP | Can I apply again after a denial? | Do you take calls on Saturday?
